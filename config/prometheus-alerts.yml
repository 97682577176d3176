# Alert rules for Prometheus: name this file under rule_files. The thresholds are a start; fit them to your traffic.
groups:
  - name: paddock
    rules:
      - alert: PaddockDown
        expr: up{job=~".*paddock.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} does not answer scrapes.'

      - alert: PaddockErrors
        expr: |-
          sum by (model, version) (rate(paddock_requests_total{outcome="error"}[5m]))
            / sum by (model, version) (rate(paddock_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'Version {{ $labels.version }} of {{ $labels.model }} fails over 1% of its requests. See the log, or roll back.'

      - alert: PaddockOverloaded
        expr: |-
          sum by (model) (rate(paddock_requests_total{outcome=~"overloaded|timeout"}[5m]))
            / sum by (model) (rate(paddock_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Over 5% of the requests for {{ $labels.model }} are turned away or time out. Add capacity.'

      - alert: PaddockLongQueue
        expr: histogram_quantile(0.95, sum by (le, model) (rate(paddock_queue_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: 'Requests for {{ $labels.model }} wait over a second for a worker. Add capacity.'

      - alert: PaddockDeviceBusy
        expr: rate(paddock_device_busy_seconds_total[5m]) / paddock_workers > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.device }} of {{ $labels.instance }} is over 90% busy. Add capacity.'

      - alert: PaddockDeviceFailed
        expr: paddock_device_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.device }} of {{ $labels.instance }} has failed. /api/devices says why.'

      - alert: PaddockVersionFailed
        expr: paddock_versions{state="failed"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'A stored version does not load on {{ $labels.instance }}. /api/models says why.'

      - alert: PaddockCutOff
        expr: paddock_repository_lag_seconds > 30
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} cannot read its database, so it misses changes of routing and revoked keys.'

      - alert: PaddockReloading
        expr: sum by (instance, model, version) (increase(paddock_loads_total[15m])) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Version {{ $labels.version }} of {{ $labels.model }} keeps being unloaded and loaded. Raise paddock.unloading.budget.'

      - alert: PaddockShadowDiffers
        expr: |-
          sum by (model, version) (rate(paddock_shadow_requests_total{result=~"different|failed"}[5m]))
            / sum by (model, version) (rate(paddock_shadow_requests_total{result!="dropped"}[5m])) > 0.01
        for: 10m
        labels: {severity: info}
        annotations:
          summary: 'Version {{ $labels.version }} of {{ $labels.model }} differs from the live version in over 1% of its answers.'
