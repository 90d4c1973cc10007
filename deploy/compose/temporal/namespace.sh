#!/bin/sh
# Makes the namespace and its search attributes, so that the gateway can start a workflow before any worker is up.
set -eu

# The server's port opens before it answers, and a new namespace takes some seconds to be known.
patiently() {
  for _ in $(seq 60); do
    "$@" >/dev/null 2>&1 && return
    sleep 1
  done
  "$@"
}

# Closed workflows are the ledger, so they are kept for a year.
ensure_namespace() {
  temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" ||
    temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 365d
}

patiently ensure_namespace
patiently temporal operator search-attribute create \
  --name Repository --type Keyword --name Number --type Int --name Phase --type Keyword --name Round --type Int
patiently temporal workflow count --query 'Repository IS NULL AND Number IS NULL AND Phase IS NULL AND Round IS NULL'
echo "The namespace $TEMPORAL_NAMESPACE is ready."
