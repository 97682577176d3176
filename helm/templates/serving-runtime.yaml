{{- if .Values.kserve.enabled }}
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
spec:
  supportedModelFormats:
    - name: paddle
      version: "2"
      autoSelect: true
      priority: {{ .Values.kserve.priority }}
    - name: paddle
      version: "3"
      autoSelect: true
      priority: {{ .Values.kserve.priority }}
  protocolVersions: [v1, v2, grpc-v2]
  annotations:
    prometheus.kserve.io/port: "8080"
    prometheus.kserve.io/path: /actuator/prometheus
  {{- with include "paddock.pullSecrets" . }}
  {{- . | nindent 2 }}
  {{- end }}
  containers:
    - name: kserve-container
      {{- include "paddock.container" . | nindent 6 }}
      args:
        {{- include "paddock.arguments" (dict "Values" (dict "settings" (omit .Values.settings "paddock.models" "paddock.model-name"))) | nindent 8 }}
        - --paddock.models=/mnt/models
        # KServe fills this in.
        - {{ "--paddock.model-name={{.Name}}" | quote }}
      env:
        {{- include "paddock.commonEnvironment" . | indent 8 }}
        {{- include "paddock.keyEnvironment" . | indent 8 }}
        {{- /* KServe gives each service its host names, which are not known here. */}}
        {{- include "paddock.variables" (dict "PADDOCK_ACCESS_ALLOWEDHOSTS" "*") | indent 8 }}
      volumeMounts:
        - name: paddock-data
          mountPath: /data
        - name: paddock-tmp
          mountPath: /tmp
  volumes:
    - name: paddock-data
      emptyDir: {}
    - name: paddock-tmp
      emptyDir: {}
{{- end }}
