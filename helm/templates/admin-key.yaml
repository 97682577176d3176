{{- if not (or .Values.access.open .Values.access.existingSecret) }}
{{- $before := lookup "v1" "Secret" .Release.Namespace (printf "%s-admin" (include "paddock.name" .)) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "paddock.name" . }}-admin
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
  annotations:
    # It opens the stored models, which outlive the release too.
    helm.sh/resource-policy: keep
data:
  admin-key: {{ dig "data" "admin-key" "" $before | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
