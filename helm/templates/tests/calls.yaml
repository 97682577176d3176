apiVersion: v1
kind: Pod
metadata:
  name: {{ include "paddock.name" . }}-test
  labels:
    {{- include "paddock.releaseLabels" . | nindent 4 }}
    app.kubernetes.io/component: test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "paddock.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: calls
      image: {{ .Values.testImage | quote }}
      {{- include "paddock.confinement" . | nindent 6 }}
      env:
        - name: REST
          value: http://{{ include "paddock.name" . }}:{{ .Values.service.port }}
        - name: GRPC
          value: http://{{ include "paddock.name" . }}:{{ .Values.service.grpcPort }}
        {{- if not .Values.access.open }}
        - name: KEY
          valueFrom:
            secretKeyRef:
              {{- include "paddock.adminKey" . | nindent 14 }}
        {{- end }}
      command: [sh, -ec]
      args:
        - |
          call() { curl --silent --show-error --fail --max-time 30 ${KEY:+--header "Authorization: Bearer $KEY"} "$@"; }
          call "$REST/v2/health/ready"
          call "$REST/api/models"
          # An empty message goes out, and one that says "ready: true" must come back.
          printf '\0\0\0\0\0' |
            call --http2-prior-knowledge --header 'Content-Type: application/grpc' --header 'TE: trailers' \
              --data-binary @- "$GRPC/inference.GRPCInferenceService/ServerReady" |
            od -An -tx1 | grep '00 00 00 00 02 08 01'
