# Adds a JDK and Maven to the node stack, for a JVM back end beside a JavaScript front end. Gradle comes by its wrapper.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}

ARG JDK_VERSION=17
RUN mkdir -p /usr/share/man/man1 && apt-get update \
    && apt-get install -y --no-install-recommends openjdk-${JDK_VERSION}-jdk-headless maven unzip curl \
    && rm -rf /var/lib/apt/lists/*

CMD ["sh", "-ec", "javac --version; mvn --version"]
