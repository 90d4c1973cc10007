# For `promtool test rules`.
rule_files: [../../deploy/compose/observability/alerts.yaml]

tests:
  - name: a runner that vanishes is missed, and a second worker covers for the first
    interval: 1m
    input_series:
      - { series: 'up{job="drover", service="gateway"}', values: 1x20 }
      - { series: 'up{job="drover", service="worker", instance="a"}', values: 0x20 }
      - { series: 'up{job="drover", service="worker", instance="b"}', values: 1x20 }
      - { series: 'up{job="drover", service="runner"}', values: 1x5 stale }
    alert_rule_test:
      - { alertname: DroverServiceDown, eval_time: 5m, exp_alerts: [] }
      - alertname: DroverServiceDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { service: runner }
            exp_annotations: { summary: No runner has answered for two minutes. }

  - name: deliveries that keep being refused are reported, and accepted ones are not
    interval: 1m
    input_series:
      - { series: 'drover_webhook_deliveries_total{status="202"}', values: 0+5x40 }
      - { series: 'drover_webhook_deliveries_total{status="401"}', values: 0x20 1+1x20 }
    alert_rule_test:
      - { alertname: DroverWebhooksFailing, eval_time: 20m, exp_alerts: [] }
      - alertname: DroverWebhooksFailing
        eval_time: 35m
        exp_alerts:
          - exp_annotations:
              summary: The gateway is turning deliveries away. Check its secret, and that it reaches Temporal.
