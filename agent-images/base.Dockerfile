# Node.js, git, the pinned agent CLIs and the skills. The other stacks start from this image.
ARG NODE_VERSION=22
ARG BASE_IMAGE=node:${NODE_VERSION}-bookworm-slim
FROM ${BASE_IMAGE}
USER root

RUN command -v git >/dev/null || { \
      apt-get update && apt-get install -y --no-install-recommends git ca-certificates && rm -rf /var/lib/apt/lists/*; \
    }

ARG NPM_CONFIG_REGISTRY
COPY clis /opt/drover/clis
RUN cd /opt/drover/clis \
    && npm ci --no-audit --no-fund --cache /tmp/npm && rm -rf /tmp/npm \
    && ln -s /opt/drover/clis/node_modules/.bin/claude /opt/drover/clis/node_modules/.bin/codex /usr/local/bin/

COPY skills /opt/drover/skills
CMD ["sh", "-ec", "node --version; git --version; claude --version; codex --version"]
