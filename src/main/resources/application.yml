# The defaults. config/application.yml explains those that are meant to be changed.
paddock:
  data: ${PADDOCK_HOME:.}/data
  models: ${PADDOCK_HOME:.}/models
  model-name: ""
  database:
    url: ""
    username: ""
    password: ""
  storage:
    grace: 24h
    s3:
      bucket: ""
      prefix: ""
      endpoint: ""
      region: ""
      path-style: false
      access-key: ""
      secret-key: ""
  cpu:
    threads: 0
  grpc:
    port: 8081
    max-connection-age: 0
    max-connection-idle: 10m
    calls-per-connection: 1000
    metadata-size: 16KB
  access:
    admin-key: ""
    open: false
    allowed-hosts: ""
    allowed-origins: ""
    requests-per-second: 0
    audit-retention: 365d
    oidc:
      issuer: ""
      audience: ""
      roles-claim: roles
      role-prefix: ""
  unloading:
    budget: 0
  tracing:
    endpoint: ""
    sample: 0.1
  limits:
    upload-size: 16GB
    upload-files: 20000
    unpacked-size: 64GB
    archive-entries: 100000
    archive-depth: 4
    program-size: 256MB
    program-operators: 500000
    program-depth: 100
    tensor-size: 16GB
    folding-size: 1GB
    folding-time: 5m
    request-size: 256MB
    queue-length: 256
    queue-size: 1GB
    run-memory: 1TB
    timeout: 60s
    idle-timeout: 2m
    client-timeout: 30s
    slowest-transfer: 16KB
    body-timeout: 5m
  predict:
    max-pixels: 100000000
    max-pages: 100
  paddlex:
    ocr: ocr
    object-detection: object-detection
    image-classification: image-classification
    semantic-segmentation: semantic-segmentation

server:
  address: 127.0.0.1
  port: 8080
  tomcat:
    # Most clients send a whole body before they read; closing on them early would hide the refusal.
    max-swallow-size: -1
    max-keep-alive-requests: -1

spring:
  config:
    import: optional:file:${PADDOCK_HOME:.}/config/
  main:
    banner-mode: "off"
    log-startup-info: false
  lifecycle:
    timeout-per-shutdown-phase: 65s
  # Routes read their own bodies, as streams.
  servlet:
    multipart:
      enabled: false
  mvc:
    formcontent:
      filter:
        enabled: false
    publish-request-handled-events: false
    servlet:
      load-on-startup: 1
  web:
    resources:
      add-mappings: false
  autoconfigure:
    exclude:
      # Errors have forms of their own, and each version has its own meters, which cost a request less.
      - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
      - org.springframework.boot.webmvc.autoconfigure.WebMvcObservationAutoConfiguration

management:
  endpoints:
    web:
      exposure:
        include: prometheus

logging:
  pattern:
    console: "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %5p %replace([%X{request_id}] ){'^.. $',''}%m%n%ex"
  level:
    root: warn
    dev.paddock: info
    # It warns of every unknown path, and Flyway of every H2 release newer than itself.
    org.springframework.web.servlet.PageNotFound: error
    org.flywaydb: error
    # It warns of each connection that an outage breaks. Paddock logs the outage once.
    com.zaxxer.hikari: error
    # After a refused start, it warns of every thread that is still stopping.
    org.apache.catalina.loader: error
    # It gives a stack trace for every message that is over the limit.
    io.grpc.netty.NettyServerStream: error
    # They log each flaw of a client's PDF. The reply names any that loses text.
    org.apache.pdfbox: "off"
    org.apache.fontbox: "off"
