# For `promtool test rules`. Each rule sees a bad case, for which it must fire, beside a good one, for which it must not.
rule_files: [../../../config/prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="paddock", instance="bad"}', values: 0+0x30}
      - {series: 'up{job="paddock", instance="good"}', values: 1+0x30}
      - {series: 'up{job="other", instance="good"}', values: 0+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockDown", alertstate="firing", severity="critical", job="paddock", instance="bad"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_requests_total{model="bad", version="1", outcome="error"}', values: 0+2x30}
      - {series: 'paddock_requests_total{model="bad", version="1", outcome="success"}', values: 0+98x30}
      - {series: 'paddock_requests_total{model="good", version="1", outcome="error"}', values: 0+1x30}
      - {series: 'paddock_requests_total{model="good", version="1", outcome="refused"}', values: 0+199x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockErrors", alertstate="firing", severity="critical", model="bad", version="1"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_requests_total{model="bad", version="1", outcome="overloaded"}', values: 0+3x30}
      - {series: 'paddock_requests_total{model="bad", version="1", outcome="timeout"}', values: 0+3x30}
      - {series: 'paddock_requests_total{model="bad", version="1", outcome="success"}', values: 0+94x30}
      - {series: 'paddock_requests_total{model="good", version="1", outcome="overloaded"}', values: 0+4x30}
      - {series: 'paddock_requests_total{model="good", version="1", outcome="success"}', values: 0+96x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockOverloaded", alertstate="firing", severity="warning", model="bad"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_queue_duration_seconds_bucket{model="bad", le="1.0"}', values: 0+90x30}
      - {series: 'paddock_queue_duration_seconds_bucket{model="bad", le="2.5"}', values: 0+100x30}
      - {series: 'paddock_queue_duration_seconds_bucket{model="bad", le="+Inf"}', values: 0+100x30}
      - {series: 'paddock_queue_duration_seconds_bucket{model="good", le="1.0"}', values: 0+96x30}
      - {series: 'paddock_queue_duration_seconds_bucket{model="good", le="2.5"}', values: 0+100x30}
      - {series: 'paddock_queue_duration_seconds_bucket{model="good", le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockLongQueue", alertstate="firing", severity="warning", model="bad"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_device_busy_seconds_total{instance="bad", device="cpu"}', values: 0+115x30}
      - {series: 'paddock_workers{instance="bad", device="cpu"}', values: 2+0x30}
      - {series: 'paddock_device_busy_seconds_total{instance="good", device="cpu"}', values: 0+115x30}
      - {series: 'paddock_workers{instance="good", device="cpu"}', values: 4+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockDeviceBusy", alertstate="firing", severity="warning", instance="bad", device="cpu"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_device_up{instance="bad", device="cpu"}', values: 0+0x30}
      - {series: 'paddock_device_up{instance="good", device="cpu"}', values: 1+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockDeviceFailed", alertstate="firing", severity="critical", instance="bad", device="cpu"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_versions{instance="bad", state="failed"}', values: 1+0x30}
      - {series: 'paddock_versions{instance="good", state="failed"}', values: 0+0x30}
      - {series: 'paddock_versions{instance="good", state="idle"}', values: 3+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockVersionFailed", alertstate="firing", severity="warning", instance="bad", state="failed"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_repository_lag_seconds{instance="bad"}', values: 0+60x30}
      - {series: 'paddock_repository_lag_seconds{instance="good"}', values: 0.4+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockCutOff", alertstate="firing", severity="warning", instance="bad"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_loads_total{instance="a", model="bad", version="1"}', values: 0+1x30}
      - {series: 'paddock_loads_total{instance="a", model="good", version="1"}', values: 9+0x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockReloading", alertstate="firing", severity="warning", instance="a", model="bad", version="1"}'

  - interval: 1m
    input_series:
      - {series: 'paddock_shadow_requests_total{model="bad", version="1", result="different"}', values: 0+1x30}
      - {series: 'paddock_shadow_requests_total{model="bad", version="1", result="failed"}', values: 0+1x30}
      - {series: 'paddock_shadow_requests_total{model="bad", version="1", result="same"}', values: 0+148x30}
      - {series: 'paddock_shadow_requests_total{model="bad", version="1", result="dropped"}', values: 0+900x30}
      - {series: 'paddock_shadow_requests_total{model="good", version="1", result="different"}', values: 0+1x30}
      - {series: 'paddock_shadow_requests_total{model="good", version="1", result="same"}', values: 0+199x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - value: 1
            labels: 'ALERTS{alertname="PaddockShadowDiffers", alertstate="firing", severity="info", model="bad", version="1"}'
