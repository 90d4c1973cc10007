# Temporal on PostgreSQL. It has no login, so it is published on loopback only.
x-service: &service
  restart: unless-stopped
  logging: { driver: local }

x-job: &job
  image: temporalio/admin-tools:1.31.2
  restart: on-failure:5
  entrypoint: [/bin/sh]
  volumes: ['.:/drover:ro']

services:
  postgres:
    <<: *service
    image: postgres:16.10-bookworm
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, because on its first start it runs for a while on its Unix socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 5s
      start_period: 60s

  temporal-schema:
    <<: *job
    command: [/drover/schema.sh]
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD}
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    <<: *service
    image: temporalio/server:1.31.2
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      # Fixed for the life of the database.
      NUM_HISTORY_SHARDS: 16
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /drover/dynamic-config.yaml
      PROMETHEUS_ENDPOINT: 0.0.0.0:9090
      LOG_LEVEL: warn
    volumes: ['.:/drover:ro']
    ports: ['127.0.0.1:7233:7233']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 5s
      start_period: 120s
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *job
    command: [/drover/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    <<: *service
    image: temporalio/ui:2.52.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: ${TEMPORAL_NAMESPACE:-default}
      # Some browsers drop a secure cookie on plain loopback, and then no signal can be sent.
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
    ports: ['127.0.0.1:8233:8080']
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:8080/']
    depends_on:
      temporal: { condition: service_healthy }

volumes:
  postgres:
