# Laid over compose.yaml, this leaves Temporal out, for Temporal Cloud or a cluster of your own.
x-left-out: &left-out
  profiles: [own-temporal]

services:
  postgres: *left-out
  temporal-schema: *left-out
  temporal: *left-out
  temporal-namespace: *left-out
  temporal-ui: *left-out

  gateway:
    depends_on: !reset {}
    environment:
      TEMPORAL_ADDRESS: ${TEMPORAL_ADDRESS:?set it to the host and port of your Temporal}
  worker:
    depends_on: !reset {}
  runner:
    depends_on: !reset {}
  console:
    depends_on: !reset {}
