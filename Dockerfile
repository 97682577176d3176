FROM maven:3.9-eclipse-temurin-17 AS build
COPY --from=node:22-bookworm-slim /usr/local /usr/local
WORKDIR /build
COPY pom.xml .
COPY src src
COPY frontend frontend
RUN --mount=type=cache,target=/root/.m2 \
    mvn -B -q -Dquick -Dmaven.test.skip package \
    && java -Djarmode=tools -jar target/paddock.jar extract --destination app

FROM eclipse-temurin:17-jre
RUN groupadd --gid 10001 paddock \
    && useradd --uid 10001 --gid paddock --no-create-home paddock \
    && install -d -o paddock -g paddock /data
WORKDIR /opt/paddock
# With no pom.xml beside it, the launcher runs app/paddock.jar and builds nothing.
COPY --from=build /build/app app
COPY paddock .
COPY config config
COPY models models
USER 10001:10001
ENV SERVER_ADDRESS=0.0.0.0 PADDOCK_DATA=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/opt/paddock/paddock"]
CMD ["serve"]
