{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "paddock.name" . }}
  labels:
    {{- include "paddock.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "paddock.name" . }}
  {{- with .Values.autoscaling }}
  {{- if not (or .busyShare .queueSeconds .refusalsPerSecond) }}
  {{- fail "Autoscaling needs one of busyShare, queueSeconds and refusalsPerSecond above 0." }}
  {{- end }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    {{- range $metric, $target := dict "paddock_busy_share" .busyShare "paddock_queue_seconds" .queueSeconds "paddock_refusals_per_second" .refusalsPerSecond }}
    {{- if $target }}
    - type: Pods
      pods:
        metric:
          name: {{ $metric }}
        target:
          type: AverageValue
          averageValue: {{ toJson $target | quote }}
    {{- end }}
    {{- end }}
  behavior:
    scaleUp:
      # A full queue asks for many times the pods, though twice as many may empty it.
      policies:
        - {type: Percent, value: 100, periodSeconds: 60}
    scaleDown:
      stabilizationWindowSeconds: {{ .scaleDownSeconds }}
  {{- end }}
{{- end }}
