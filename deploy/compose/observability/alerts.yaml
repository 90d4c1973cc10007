groups:
  - name: drover
    rules:
      # A stopped container leaves no target behind, so the three services are named here.
      - alert: DroverServiceDown
        expr: >-
          (label_replace(vector(1), "service", "gateway", "", "")
          or label_replace(vector(1), "service", "worker", "", "")
          or label_replace(vector(1), "service", "runner", "", ""))
          unless on (service) up{job="drover"} == 1
        for: 2m
        annotations:
          summary: No {{ $labels.service }} has answered for two minutes.

      - alert: DroverWebhooksFailing
        expr: sum(rate(drover_webhook_deliveries_total{status=~"401|5.."}[5m])) > 0
        for: 10m
        annotations:
          summary: The gateway is turning deliveries away. Check its secret, and that it reaches Temporal.
