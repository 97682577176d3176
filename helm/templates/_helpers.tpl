{{- define "paddock.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | replace "." "-" | trunc 56 | trimSuffix "-" -}}
{{- end -}}

{{- define "paddock.releaseLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "paddock.selectorLabels" -}}
{{ include "paddock.releaseLabels" . }}
app.kubernetes.io/component: server
{{- end -}}

{{- define "paddock.labels" -}}
{{ include "paddock.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{/* Not empty if nothing is stored in the pod, so that several can run at once. */}}
{{- define "paddock.shared" -}}
{{- if and .Values.database.url .Values.s3.bucket }}true{{ end -}}
{{- end -}}

{{- define "paddock.several" -}}
{{- if or .Values.autoscaling.enabled (gt (int .Values.replicas) 1) }}true{{ end -}}
{{- end -}}

{{- define "paddock.serviceAccount" -}}
{{- .Values.serviceAccount.existingName | default (include "paddock.name" .) -}}
{{- end -}}

{{- define "paddock.adminKey" -}}
name: {{ .Values.access.existingSecret | default (printf "%s-admin" (include "paddock.name" .)) | quote }}
key: {{ empty .Values.access.existingSecret | ternary "admin-key" .Values.access.existingSecretKey | quote }}
{{- end -}}

{{/* The chart's own secret for the database and the store, as a map. */}}
{{- define "paddock.credentials" -}}
{{- if and .Values.database.url .Values.database.password (not .Values.database.existingSecret) }}
password: {{ .Values.database.password | b64enc | quote }}
{{- end }}
{{- if and .Values.s3.bucket .Values.s3.accessKey (not .Values.s3.existingSecret) }}
access-key: {{ .Values.s3.accessKey | b64enc | quote }}
secret-key: {{ required "s3.accessKey needs s3.secretKey." .Values.s3.secretKey | b64enc | quote }}
{{- end }}
{{- end -}}

{{/* What the server's pod and the test's pod have in common. */}}
{{- define "paddock.pod" -}}
serviceAccountName: {{ include "paddock.serviceAccount" . | quote }}
automountServiceAccountToken: false
# Service links are variables such as PADDOCK_PORT, which would read as settings.
enableServiceLinks: false
{{- with include "paddock.pullSecrets" . }}
{{ . }}
{{- end }}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- end -}}

{{- define "paddock.pullSecrets" -}}
{{- with .Values.image.pullSecrets -}}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end -}}

{{- define "paddock.confinement" -}}
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
  seccompProfile:
    type: RuntimeDefault
{{- end -}}
