# Laid over the deployment, for an engine that has no networks of its own. Every listener stays on loopback.
x-on-host: &on-host
  network_mode: host
  ports: !reset []
  healthcheck: { interval: 1s }

x-loopback: &loopback
  DROVER_WEBHOOK_HOST: 127.0.0.1
  DROVER_WEBHOOK_PORT: ${DROVER_WEBHOOK_PORT}
  DROVER_CONSOLE_HOST: 127.0.0.1
  DROVER_CONSOLE_PORT: ${CONSOLE_PORT}
  DROVER_HEALTH_HOST: 127.0.0.1

services:
  gateway:
    <<: *on-host
    environment: { <<: *loopback, DROVER_HEALTH_PORT: '${GATEWAY_HEALTH}' }
  worker:
    <<: *on-host
    environment: { <<: *loopback, DROVER_HEALTH_PORT: '${WORKER_HEALTH}' }
  runner:
    <<: *on-host
    environment: { <<: *loopback, DROVER_HEALTH_PORT: '${RUNNER_HEALTH}' }
  console:
    <<: *on-host
    environment: { <<: *loopback, DROVER_HEALTH_PORT: '${CONSOLE_HEALTH}' }
