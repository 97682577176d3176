{{- if not (or .Values.persistence.existingClaim (include "paddock.shared" .)) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
  annotations:
    # Uninstalling does not delete the uploaded models.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.persistence.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.persistence.size }}
{{- end }}
