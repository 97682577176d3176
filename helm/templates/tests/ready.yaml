apiVersion: v1
kind: Pod
metadata:
  name: {{ include "paddock.name" . }}-test
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  {{- include "paddock.pod" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: ready
      {{- include "paddock.container" . | nindent 6 }}
      # Bash's own sockets, so that the test needs no second image.
      command: [bash, -ec]
      args:
        - |
          exec 3<>/dev/tcp/{{ include "paddock.name" . }}/{{ .Values.service.port }}
          printf 'GET /v2/health/ready HTTP/1.0\r\n\r\n' >&3
          grep '"ready":true' <&3
