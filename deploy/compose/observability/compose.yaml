# Logs and metrics. None of these has a login, so each is published on loopback only.
x-observer: &observer
  profiles: [observability]
  restart: unless-stopped
  security_opt: [no-new-privileges]
  logging: { driver: local }
  # Apart from the gateway, which faces the world.
  networks: [observers]

services:
  # Dozzle and Alloy read logs through this filter, which refuses whatever would start, enter or change a container.
  docker-reader:
    <<: *observer
    image: wollomatic/socket-proxy:1.13.1
    user: 65534:${DOCKER_GID}
    read_only: true
    cap_drop: [ALL]
    command:
      - -listenip=0.0.0.0
      - -allowfrom=dozzle,alloy
      - -allowHEAD=(/v[0-9.]+)?/_ping
      - -allowGET=(/v[0-9.]+)?/(_ping|version|info|events|networks|containers/json|containers/[0-9a-f]+/(json|logs|stats))
      - -allowhealthcheck
    volumes: ['${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock:ro']
    networks: [docker-reader]
    healthcheck:
      test: [CMD, ./healthcheck]
      interval: 10s

  dozzle:
    <<: *observer
    image: amir20/dozzle:v10.5.1
    environment:
      DOZZLE_REMOTE_HOST: tcp://docker-reader:2375
      DOZZLE_NO_ANALYTICS: 'true'
    networks: [observers, docker-reader]
    ports: ['127.0.0.1:8888:8080']
    healthcheck:
      test: [CMD, /dozzle, healthcheck]
    depends_on:
      docker-reader: { condition: service_healthy }

  alloy:
    <<: *observer
    image: grafana/alloy:v1.18.0
    command: [run, --disable-reporting, --storage.path=/var/lib/alloy/data, /etc/alloy/logs.alloy]
    environment:
      PROJECT: ${COMPOSE_PROJECT_NAME}
    volumes: ['./logs.alloy:/etc/alloy/logs.alloy:ro', 'alloy:/var/lib/alloy/data']
    networks: [observers, docker-reader]
    healthcheck:
      # Its image has no HTTP client.
      test: [CMD, bash, -c, ': </dev/tcp/127.0.0.1/12345']
    depends_on:
      docker-reader: { condition: service_healthy }
      loki: { condition: service_started }

  loki:
    <<: *observer
    image: grafana/loki:3.7.2
    command: [-config.file=/etc/loki/loki.yaml]
    volumes: ['./loki.yaml:/etc/loki/loki.yaml:ro', 'loki:/loki']
    healthcheck:
      test: [CMD, /usr/bin/loki, -health]
      start_period: 60s

  prometheus:
    <<: *observer
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    networks: [observers, default]
    ports: ['127.0.0.1:9090:9090']
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:9090/-/ready']

  grafana:
    <<: *observer
    image: grafana/grafana:13.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/drover.json
    volumes:
      - ./grafana-sources.yaml:/etc/grafana/provisioning/datasources/drover.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/drover.yaml:ro
      - ./dashboard.json:/etc/grafana/dashboards/drover.json:ro
      - grafana:/var/lib/grafana
    ports: ['127.0.0.1:3000:3000']
    healthcheck:
      test: [CMD, wget, -qO, /dev/null, 'http://127.0.0.1:3000/api/health']
      start_period: 60s

networks:
  observers:
  docker-reader:
    internal: true

volumes:
  alloy:
  grafana:
  loki:
  prometheus:
