global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # By DNS, so that every copy of a scaled service is found. A stopped one drops out, which alerts.yaml allows for.
  - job_name: drover
    dns_sd_configs:
      - { names: [gateway, worker, runner], type: A, port: 8782 }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: service }

  - job_name: temporal
    dns_sd_configs:
      - { names: [temporal], type: A, port: 9090 }
