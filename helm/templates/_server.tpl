{{/* What the server's container has both in the Deployment and under KServe. */}}
{{- define "paddock.container" -}}
{{- $tag := .Values.image.tag | default (printf "%s%s" .Chart.AppVersion (.Values.gpu.enabled | ternary "-cuda" "")) -}}
{{- $scheme := "HTTP" -}}
{{- range list "server.ssl.certificate" "server.ssl.key-store" "server.ssl.bundle" -}}
{{- if hasKey $.Values.settings . }}{{ $scheme = "HTTPS" }}{{ end -}}
{{- end -}}
image: {{ printf "%s:%v" .Values.image.repository $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{ include "paddock.confinement" . }}
startupProbe:
  httpGet:
    path: /v2/health/ready
    port: 8080
    scheme: {{ $scheme }}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: {{ div .Values.startupSeconds 2 }}
readinessProbe:
  httpGet:
    path: /v2/health/ready
    port: 8080
    scheme: {{ $scheme }}
  periodSeconds: 5
  timeoutSeconds: 5
# It depends on no model, database or store, since a restart would mend none of them.
livenessProbe:
  httpGet:
    path: /v2/health/live
    port: 8080
    scheme: {{ $scheme }}
  timeoutSeconds: 5
  failureThreshold: 6
lifecycle:
  preStop:
    exec:
      command: [sleep, {{ .Values.shutdown.acceptSeconds | int | quote }}]
{{- $resources := deepCopy .Values.resources }}
{{- if .Values.gpu.enabled }}
{{- $resources = merge $resources (dict "limits" (dict .Values.gpu.resource .Values.gpu.count)) }}
{{- end }}
resources:
  {{- toYaml $resources | nindent 2 }}
{{- end -}}

{{/* As arguments, a misspelt setting stops the start. */}}
{{- define "paddock.arguments" -}}
- serve
{{- range $name, $value := .Values.settings }}
{{- /* Helm would print a large number as 1e+06. */}}
- {{ printf "--%s=%v" $name (kindIs "float64" $value | ternary (toJson $value) $value) | quote }}
{{- end }}
{{- end -}}

{{/* A map of variables as a container's list, less the empty ones. */}}
{{- define "paddock.variables" -}}
{{- range $name, $value := . }}
{{- if $value }}
- name: {{ $name }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "paddock.secretVariable" }}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef:
      name: {{ index . 1 | quote }}
      key: {{ index . 2 | quote }}
{{- end -}}

{{- define "paddock.commonEnvironment" -}}
{{- include "paddock.variables" (dict
  "SERVER_ADDRESS" "0.0.0.0"
  "SERVER_PORT" "8080"
  "PADDOCK_GRPC_PORT" "8081"
  "PADDOCK_GRPC_MAXCONNECTIONAGE" .Values.grpcConnectionAge
  "PADDOCK_DATA" "/data"
  "PADDOCK_JAVA_OPTS" .Values.javaOptions
  "SPRING_LIFECYCLE_TIMEOUTPERSHUTDOWNPHASE" (printf "%ds" (int .Values.shutdown.drainSeconds))) }}
{{- end -}}

{{- define "paddock.keyEnvironment" -}}
{{- if .Values.access.open }}
{{- include "paddock.variables" (dict "PADDOCK_ACCESS_OPEN" "true") }}
{{- else }}
{{- $secret := include "paddock.adminKey" . | fromYaml }}
{{- include "paddock.secretVariable" (list "PADDOCK_ACCESS_ADMINKEY" $secret.name $secret.key) }}
{{- end }}
{{- end -}}

{{- define "paddock.hostsEnvironment" -}}
{{- if or .Values.access.open .Values.access.allowedHosts }}
{{- $service := include "paddock.name" . }}
{{- $qualified := printf "%s.%s" $service .Release.Namespace }}
{{- $hosts := list "$(POD_IP)" $service $qualified (printf "%s.svc" $qualified) (printf "%s.svc.cluster.local" $qualified) }}
{{- if .Values.ingress.enabled }}
{{- $hosts = concat $hosts (list .Values.ingress.host .Values.ingress.grpcHost) }}
{{- end }}
- name: POD_IP
  valueFrom:
    fieldRef:
      fieldPath: status.podIP
{{- include "paddock.variables" (dict "PADDOCK_ACCESS_ALLOWEDHOSTS" (concat $hosts .Values.access.allowedHosts | compact | join ",")) }}
{{- end }}
{{- end -}}

{{- define "paddock.storageEnvironment" -}}
{{- $own := include "paddock.name" . }}
{{- with .Values.database }}
{{- if .url }}
{{- include "paddock.variables" (dict "PADDOCK_DATABASE_URL" .url "PADDOCK_DATABASE_USERNAME" .username) }}
{{- if .existingSecret }}
{{- include "paddock.secretVariable" (list "PADDOCK_DATABASE_PASSWORD" .existingSecret .existingSecretKey) }}
{{- else if .password }}
{{- include "paddock.secretVariable" (list "PADDOCK_DATABASE_PASSWORD" $own "password") }}
{{- end }}
{{- end }}
{{- end }}
{{- with .Values.s3 }}
{{- if .bucket }}
{{- include "paddock.variables" (dict
  "PADDOCK_STORAGE_S3_BUCKET" .bucket
  "PADDOCK_STORAGE_S3_PREFIX" .prefix
  "PADDOCK_STORAGE_S3_ENDPOINT" .endpoint
  "PADDOCK_STORAGE_S3_REGION" .region
  "PADDOCK_STORAGE_S3_PATHSTYLE" .pathStyle) }}
{{- if or .existingSecret .accessKey }}
{{- include "paddock.secretVariable" (list "PADDOCK_STORAGE_S3_ACCESSKEY" (.existingSecret | default $own) "access-key") }}
{{- include "paddock.secretVariable" (list "PADDOCK_STORAGE_S3_SECRETKEY" (.existingSecret | default $own) "secret-key") }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}
