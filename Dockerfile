# docker build -t paddock:0.1.0 .
# docker build -t paddock:0.1.0-cuda --target cuda .

FROM node:22-bookworm-slim AS node

FROM maven:3.9-eclipse-temurin-17 AS build
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
WORKDIR /build
# Beyond Java SE: the kernels' vectors, TLS curves, the JVM's meters, and jcmd with flight recordings for diagnosis.
RUN jlink --output runtime --strip-debug --no-header-files --no-man-pages --compress=2 \
      --add-modules java.se,jdk.incubator.vector,jdk.unsupported,jdk.net,jdk.crypto.ec,jdk.charsets,jdk.zipfs \
      --add-modules jdk.naming.dns,jdk.management,jdk.jcmd,jdk.jfr \
    && runtime/bin/java -XX:+UseG1GC -Xshare:dump
COPY . .
RUN --mount=type=cache,target=/root/.m2 --mount=type=cache,target=/root/.npm \
    mvn -B -q -Dquick -Dmaven.test.skip package \
    && mkdir home data \
    && tar -xzf target/paddock-*.tar.gz -C home --strip-components=1 --no-same-owner \
    && mv runtime home/runtime

# The two images differ only in their base. This one has NVRTC, cuBLAS and cuDNN; the driver comes from the host.
FROM nvidia/cuda:12.6.3-cudnn-runtime-ubuntu24.04 AS cuda
# Fonts are for PDF pages that do not embed theirs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fontconfig fonts-dejavu-core libfreetype6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp paddock
COPY --from=build /build/home /opt/paddock
COPY --from=build --chown=10001:10001 /build/data /data
USER 10001:10001
ENV JAVA_HOME=/opt/paddock/runtime PATH=/opt/paddock:/opt/paddock/runtime/bin:$PATH LANG=C.UTF-8 \
    SERVER_ADDRESS=0.0.0.0 PADDOCK_DATA=/data
VOLUME /data
EXPOSE 8080 8081
ENTRYPOINT ["/opt/paddock/paddock"]
CMD ["serve"]

FROM debian:12-slim AS cpu
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fontconfig fonts-dejavu-core libfreetype6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp paddock
COPY --from=build /build/home /opt/paddock
COPY --from=build --chown=10001:10001 /build/data /data
USER 10001:10001
ENV JAVA_HOME=/opt/paddock/runtime PATH=/opt/paddock:/opt/paddock/runtime/bin:$PATH LANG=C.UTF-8 \
    SERVER_ADDRESS=0.0.0.0 PADDOCK_DATA=/data
VOLUME /data
EXPOSE 8080 8081
ENTRYPOINT ["/opt/paddock/paddock"]
CMD ["serve"]
