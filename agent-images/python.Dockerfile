# Adds Python, pip and venv to the node stack.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

ARG PYTHON_VERSION=3
RUN apt-get update \
    && apt-get install -y --no-install-recommends python${PYTHON_VERSION} python${PYTHON_VERSION}-venv \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s /usr/bin/python${PYTHON_VERSION} /usr/local/bin/python3 && ln -s python3 /usr/local/bin/python

CMD ["sh", "-ec", "python --version; python -m ensurepip --version"]
