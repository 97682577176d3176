# Paddock's settings, each at its default. `./paddock serve` reads this file.
# An environment variable (PADDOCK_CPU_THREADS=4) overrides it, and an argument (--paddock.cpu.threads=4) overrides both.

server:
  # 0.0.0.0 listens on every interface. Any address but loopback needs keys: see paddock.access.
  address: 127.0.0.1
  # For REST and metrics.
  port: 8080
  # TLS, for REST and gRPC.
  # ssl:
  #   certificate: /etc/paddock/tls.crt
  #   certificate-private-key: /etc/paddock/tls.key

paddock:
  # Everything stored: the database and the uploaded files. One server may use it at a time.
  # PADDOCK_HOME is the folder of the launcher.
  data: ${PADDOCK_HOME:.}/data
  # Each folder or archive in here is imported at start, once, as a model of its name. Empty imports nothing.
  # It may also be a Triton repository, or one model's own folder.
  models: ${PADDOCK_HOME:.}/models
  # Makes that folder one model of this name, as under KServe. The server does not start without that model.
  model-name: ""

  # For several replicas, set both a database and a bucket. docs/operations.md has the rest.
  database:
    # Such as jdbc:postgresql://db:5432/paddock?sslmode=verify-full. Empty is H2, in the data folder.
    url: ""
    username: ""
    # Better given as PADDOCK_DATABASE_PASSWORD.
    password: ""

  storage:
    # How long the files of a deleted version stay. Keep it longer than a backup takes.
    grace: 24h
    s3:
      # For models' files. Empty keeps them in the data folder.
      bucket: ""
      # A folder in the bucket. Each database needs one of its own.
      prefix: ""
      # The address of a store other than Amazon's.
      endpoint: ""
      # Empty is us-east-1 with an endpoint, and otherwise what the AWS SDK finds.
      region: ""
      # True puts the bucket in the path rather than the host name, as most other stores need.
      path-style: false
      # Empty leaves it to the AWS SDK: its variables, a profile, or the role of the pod or machine.
      access-key: ""
      secret-key: ""

  cpu:
    # How many threads compute at once. 0 is every CPU that the machine or container allows.
    threads: 0

  grpc:
    # For gRPC, on the same address as REST. 0 takes a free port, which the log names.
    port: 8081
    # A connection this old takes no new calls, so its client connects again and may reach a new replica. 0 is never.
    max-connection-age: 0
    # A connection with no call for this long is closed. 0 is never.
    max-connection-idle: 10m
    # Calls under way on one connection. A client holds back any more.
    calls-per-connection: 1000
    # One call's metadata, with its key or token.
    metadata-size: 16KB

  # docs/access.md explains these.
  access:
    # A key with the role admin, of 16 characters or more. Give it as PADDOCK_ACCESS_ADMINKEY, not in a file or argument.
    admin-key: ""
    # True asks no one for a key, on any address: whoever can reach the server can change anything.
    open: false
    # Host names to answer to beside localhost and IP addresses, with commas between. *.example.com and * work too.
    allowed-hosts: ""
    # Foreign web pages that may call the server, such as https://app.example.com, with commas between.
    allowed-origins: ""
    # For each key that has no limit of its own, and each token's subject, on each replica. 0 is no limit.
    requests-per-second: 0
    # How long the database keeps an entry of the audit log.
    audit-retention: 365d
    oidc:
      # Whose bearer tokens to take, as their 'iss' claim has it. Empty takes none.
      issuer: ""
      # What a token's 'aud' claim must hold.
      audience: ""
      # The claim that lists the roles. A dot leads into an object, as in realm_access.roles.
      roles-claim: roles
      # What comes before infer, manage or admin in that claim, such as paddock-.
      role-prefix: ""

  unloading:
    # What loaded versions may hold of the heap. Past it, the least recently used are unloaded until their next request.
    # 0 is half the heap. More keeps more versions warm, and leaves less for requests.
    budget: 0

  tracing:
    # Where to send OpenTelemetry traces, over OTLP/HTTP: http://localhost:4318/v1/traces. Empty sends none.
    endpoint: ""
    # The share of requests to trace. A request that comes with a traceparent header follows its caller's choice.
    sample: 0.1
    # Headers for the collector, such as a key.
    # headers:
    #   authorization: Bearer ...

  limits:
    # One upload's body. It goes to the disk, not to memory.
    upload-size: 16GB
    # The parts of one upload. An archive counts as one.
    upload-files: 20000
    # What comes out of one model's archives, at all depths. It goes to the disk.
    unpacked-size: 64GB
    # One model's files and archive entries.
    archive-entries: 100000
    # Archives inside one another, up to 64. A .tar.gz counts as one.
    archive-depth: 4
    # A program file, below 2GB. It is parsed in memory.
    program-size: 256MB
    # A program's operators. It may lower to ten times as many core operators.
    program-operators: 500000
    # Branches and loops inside one another, up to 200.
    program-depth: 100
    # One parameter, or one input.
    tensor-size: 16GB
    # The constants that a model computes at load, beyond twice its parameters.
    folding-size: 1GB
    # To lower a program and compute its constants.
    folding-time: 5m
    # One inference request's body, below 2GB. Its tensors are held in memory.
    request-size: 256MB
    # How many requests may wait for one version; one more gets 429. A longer queue rides out longer bursts, but makes
    # its last request wait longer. All versions together may queue three times as many. A waiting request holds a
    # thread, so server.tomcat.threads.max is five times this plus 256, unless you set it.
    queue-length: 256
    # The inputs of one version's waiting requests. An empty queue takes one request of any size.
    queue-size: 1GB
    # The intermediate tensors of the runs on the CPU, together. They never get more than half the heap.
    run-memory: 1TB
    # From queueing a request to its answer; after that it gets 504. A request's own `timeout` can only shorten it.
    timeout: 60s
    # An HTTP connection between requests. Keep it above your load balancer's.
    idle-timeout: 2m
    # How long an HTTP client may be silent within a request or reply, or how far it may lag behind slowest-transfer.
    client-timeout: 30s
    # Per second, for headers, bodies and replies.
    slowest-transfer: 16KB
    # For the whole of a body that is held in memory, as all but an upload are.
    body-timeout: 5m

  predict:
    # Of one picture or page, checked from its header. Decoding takes about 10 bytes of memory for each pixel.
    max-pixels: 100000000
    # The pictures and pages of one request.
    max-pages: 100

  # The pipeline behind PaddleX's route /ocr, and the model behind each of its other three.
  paddlex:
    ocr: ocr
    object-detection: object-detection
    image-classification: image-classification
    semantic-segmentation: semantic-segmentation
