# Adds pnpm. Node.js and npm are in the base.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

ARG NPM_CONFIG_REGISTRY
ARG PNPM_VERSION=10
RUN npm install --global --prefix /usr/local --no-audit --no-fund --cache /tmp/npm pnpm@${PNPM_VERSION} && rm -rf /tmp/npm

CMD ["sh", "-ec", "npm --version; pnpm --version"]
