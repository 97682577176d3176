# Values for the prometheus-adapter chart, which give the autoscaler its three metrics of each pod.
rules:
  custom:
    - name: {as: paddock_busy_share}
      seriesQuery: paddock_workers{namespace!="",pod!=""}
      resources: &pod
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      # Of the busiest device, so that an idle CPU does not hide a full GPU.
      metricsQuery: >-
        max by (<<.GroupBy>>) (
          rate(paddock_device_busy_seconds_total{<<.LabelMatchers>>}[1m]) / paddock_workers{<<.LabelMatchers>>})
    # A pod with no requests gives 0 for the next two: a missing value would hold the autoscaler back.
    - name: {as: paddock_queue_seconds}
      seriesQuery: paddock_workers{namespace!="",pod!=""}
      resources: *pod
      metricsQuery: >-
        sum by (<<.GroupBy>>) (rate(paddock_queue_duration_seconds_sum{<<.LabelMatchers>>}[1m]))
          / (sum by (<<.GroupBy>>) (rate(paddock_queue_duration_seconds_count{<<.LabelMatchers>>}[1m])) > 0)
        or 0 * max by (<<.GroupBy>>) (paddock_workers{<<.LabelMatchers>>})
    - name: {as: paddock_refusals_per_second}
      seriesQuery: paddock_workers{namespace!="",pod!=""}
      resources: *pod
      metricsQuery: >-
        sum by (<<.GroupBy>>) (rate(paddock_requests_total{outcome="overloaded",<<.LabelMatchers>>}[1m]))
        or 0 * max by (<<.GroupBy>>) (paddock_workers{<<.LabelMatchers>>})
