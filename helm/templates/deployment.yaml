{{- $shared := include "paddock.shared" . }}
{{- if and (include "paddock.several" .) (not $shared) }}
{{- fail "Several replicas cannot share H2 or a volume. Set both database.url and s3.bucket, or keep one replica with no autoscaling." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- if $shared }}
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    {{- else }}
    # One server has the volume at a time, so the old pod must stop before the new one starts.
    type: Recreate
    {{- end }}
  progressDeadlineSeconds: {{ add .Values.startupSeconds 300 }}
  selector:
    matchLabels:
      {{- include "paddock.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "paddock.labels" . | nindent 8 }}
      annotations:
        # A new password restarts the pods.
        checksum/credentials: {{ include "paddock.credentials" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "paddock.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.shutdown.acceptSeconds .Values.shutdown.drainSeconds 15 }}
      {{- if and .Values.gpu.enabled .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ .Values.gpu.runtimeClassName | quote }}
      {{- end }}
      containers:
        - name: paddock
          {{- include "paddock.container" . | nindent 10 }}
          args:
            {{- include "paddock.arguments" . | nindent 12 }}
          env:
            {{- include "paddock.commonEnvironment" . | indent 12 }}
            {{- include "paddock.keyEnvironment" . | indent 12 }}
            {{- include "paddock.hostsEnvironment" . | indent 12 }}
            {{- include "paddock.storageEnvironment" . | indent 12 }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
            - name: grpc
              containerPort: 8081
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if $shared }}
          emptyDir:
            sizeLimit: {{ .Values.persistence.size }}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "paddock.name" .) | quote }}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- if include "paddock.several" . }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "paddock.selectorLabels" . | nindent 14 }}
      {{- end }}
      {{- pick .Values "nodeSelector" "tolerations" "affinity" | toYaml | nindent 6 }}
