{{- if include "paddock.credentials" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
data:
  {{- include "paddock.credentials" . | indent 2 }}
{{- end }}
