apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
spec:
  # One server has the data folder at a time, so the old pod must stop before the new one starts.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "paddock.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "paddock.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "paddock.pod" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      containers:
        - name: paddock
          {{- include "paddock.container" . | nindent 10 }}
          args:
            - serve
            - --server.address=0.0.0.0
            - --paddock.data=/data
            {{- range $name, $value := .Values.settings }}
            {{- /* Helm would print a large number as 1e+06. */}}
            - {{ printf "--%s=%v" $name (kindIs "float64" $value | ternary (toJson $value) $value) | quote }}
            {{- end }}
          env:
            - name: PADDOCK_JAVA_OPTS
              value: {{ .Values.javaOptions | quote }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /v2/health/ready
              port: http
            periodSeconds: 2
            failureThreshold: {{ div .Values.startupSeconds 2 }}
          readinessProbe:
            httpGet:
              path: /v2/health/ready
              port: http
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /v2/health/live
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "paddock.name" .) }}
        - name: tmp
          emptyDir: {}
      {{- with pick .Values "nodeSelector" "tolerations" "affinity" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
