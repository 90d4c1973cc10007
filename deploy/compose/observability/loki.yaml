auth_enabled: false
analytics: { reporting_enabled: false }
server: { http_listen_port: 3100, log_level: warn }

common:
  instance_addr: 127.0.0.1
  path_prefix: /loki
  replication_factor: 1
  ring:
    kvstore: { store: inmemory }
  storage:
    filesystem: { chunks_directory: /loki/chunks, rules_directory: /loki/rules }

schema_config:
  configs:
    - from: '2025-01-01'
      schema: v13
      store: tsdb
      object_store: filesystem
      index: { prefix: index_, period: 24h }

# A week. Only the compactor deletes anything.
limits_config: { retention_period: 168h }
compactor:
  retention_enabled: true
  delete_request_store: filesystem
  working_directory: /loki/compactor
