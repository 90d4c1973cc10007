#!/usr/bin/env bash
# Checks deploy/: builds our image, takes an issue through it under Compose, and validates the rest.
# It needs Debian, micromamba, a built checkout, and the engine that .ci/docker.sh starts.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${DOCKER_HOST:?run start_docker first}" "${DROVER_BASE_IMAGE:?run start_docker first}"

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
export PATH="$PATH:$tools/compose/bin:$tools/usr/bin"

fetch_tools() {
  command -v docker-compose >/dev/null || micromamba create -y -q -p "$tools/compose" -c conda-forge docker-compose
  command -v systemd-analyze >/dev/null || apt-get install -y -qq --no-install-recommends systemd
  # Unpacked and not installed, because installing it would start a Prometheus server.
  command -v promtool >/dev/null || (cd "$tools" && apt-get download -qq prometheus && dpkg -x prometheus_*.deb .)
}

fetch_tools &
fetching=$!
DOCKER_BUILDKIT=0 docker build --quiet --network host --tag drover:local --file deploy/compose/Dockerfile \
  --build-arg BASE_IMAGE="$DROVER_BASE_IMAGE" --build-arg NPM_CONFIG_REGISTRY="$(npm config get registry)" .
wait "$fetching"

npx vitest run --config test/console/vitest.config.ts
