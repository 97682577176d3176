image:
  # No image is published. Build the Dockerfile, and push it where the cluster can pull it.
  repository: paddock
  # Empty is the chart's appVersion, followed by -cuda if gpu.enabled.
  tag: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # Names of the secrets that a private registry needs.
  pullSecrets: []

# More than one needs both `database` and `s3`. Autoscaling overrides it.
replicas: 1

access:
  # A secret of yours that holds the first admin key. Without one, the chart makes a key at install, and keeps it.
  # Tools that render with `helm template`, such as Argo CD, need this: they would make a new key every time.
  existingSecret: ""
  # Its entry that holds the key.
  existingSecretKey: admin-key
  # True asks no one for a key: whoever can reach the service can upload and delete models.
  open: false
  # Host names to answer to, beside the pod's, the service's and the ingress's.
  allowedHosts: []

database:
  # PostgreSQL, as jdbc:postgresql://HOST:5432/NAME. Empty is H2, on the volume.
  url: ""
  # The user, who must be allowed to make tables.
  username: paddock
  # The password, which the chart puts in a secret. Prefer existingSecret.
  password: ""
  # A secret of yours that holds the password.
  existingSecret: ""
  # Its entry that holds the password.
  existingSecretKey: password

s3:
  # The bucket for models' files. Empty keeps them on the volume.
  bucket: ""
  # What the names of Paddock's objects begin with.
  prefix: ""
  # The address of a store other than Amazon's.
  endpoint: ""
  # The bucket's region.
  region: ""
  # True puts the bucket in the path rather than the host name, as most other stores need.
  pathStyle: false
  # The credentials, which the chart puts in a secret. Prefer existingSecret, or a role on the service account.
  accessKey: ""
  secretKey: ""
  # A secret of yours with the entries access-key and secret-key.
  existingSecret: ""

# With both `database` and `s3` there is no claim: each pod keeps a cache on its node's disk.
persistence:
  # For every stored version, uploads under way and unpacked archives; or the most that a pod's cache may take.
  size: 10Gi
  # Empty is the cluster's default class.
  storageClass: ""
  # A claim to use in place of the chart's own.
  existingClaim: ""

# Any other setting of config/application.yml by its full name, such as `paddock.limits.timeout: 30s`.
# They show in the pod's arguments, so put secrets in extraEnv.
settings: {}

# More options for the JVM. Without -Xmx, the heap may grow to three quarters of the memory limit.
javaOptions: ""

# Allow 2.5 times the size of the versions in use, plus 1Gi. A CPU limit sets the number of compute threads.
resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    memory: 2Gi

gpu:
  # Asks for GPUs, and runs the image's CUDA target.
  enabled: false
  # How many each pod takes.
  count: 1
  # The resource that the device plug-in offers.
  resource: nvidia.com/gpu
  # Such as nvidia, where that is not the nodes' default runtime.
  runtimeClassName: ""

service:
  # ClusterIP, NodePort or LoadBalancer.
  type: ClusterIP
  # For REST, the dashboard and metrics.
  port: 8080
  # For gRPC.
  grpcPort: 8081
  # Such as those that configure a load balancer.
  annotations: {}

# A gRPC client keeps its connection to one pod. After this long it is asked to reconnect, so new pods get traffic.
grpcConnectionAge: 5m

ingress:
  # Makes an Ingress for REST and the dashboard, and another for gRPC if grpcHost is set.
  enabled: false
  # Empty is the cluster's default class.
  className: ""
  # The host name for REST.
  host: ""
  # Models are large, so raise the controller's limits on body size and time here.
  annotations: {}
  # The host name for gRPC. Most controllers must be told in an annotation that its back end is gRPC.
  grpcHost: ""
  grpcAnnotations: {}
  # A secret with a certificate for those names. Without it, keys cross the network in the clear.
  tlsSecret: ""

# It needs `database` and `s3`, and the metrics of examples/prometheus-adapter.yaml. The highest demand wins.
autoscaling:
  enabled: false
  # The fewest and the most pods.
  minReplicas: 2
  maxReplicas: 10
  # The share of the time that a pod's workers should compute. 0 ignores it, as for the next two.
  busyShare: 0.7
  # How long a request should wait for a worker, in the mean.
  queueSeconds: 0.1
  # How many requests a pod may refuse as overloaded, each second.
  refusalsPerSecond: 0.5
  # How long demand must stay low before pods go. A new pod must load its models before it helps.
  scaleDownSeconds: 300

disruptionBudget:
  # It is made only where there are several pods, since it cannot protect a lone one.
  enabled: true
  # How many pods a node's maintenance may stop at once.
  maxUnavailable: 1

networkPolicy:
  # Admits only the peers below, and this release's test.
  enabled: false
  # Peers, as in a NetworkPolicy. Add your ingress controller and Prometheus. The default is this namespace.
  from:
    - podSelector: {}
  # Rules for outgoing traffic, which must allow DNS, the database and the store. Empty allows all.
  egress: []

serviceMonitor:
  # It needs the Prometheus Operator.
  enabled: false
  # How often to scrape.
  interval: 15s
  # Labels by which your Prometheus selects it.
  labels: {}
  # A secret whose entry `key` is an API key to scrape with.
  keySecret: ""

kserve:
  # Adds a ServingRuntime, with which KServe runs an InferenceService of the format `paddle` on Paddock.
  enabled: false
  # Above that of KServe's own Paddle runtime, which is 1.
  priority: 2

serviceAccount:
  # An account of yours to use in place of the chart's own.
  existingName: ""
  # Such as the role that gives access to the bucket.
  annotations: {}

# How long a start may take to load its models before the pod is restarted.
startupSeconds: 600

shutdown:
  # How long a stopping pod keeps accepting, while the services and the ingress learn that it is going.
  acceptSeconds: 10
  # How long it then gives to requests under way. Keep it above paddock.limits.timeout.
  drainSeconds: 65

# The image of `helm test`, which needs a shell, od, and a curl with HTTP/2.
testImage: curlimages/curl:8.14.1

# More variables for the server, as in a container.
extraEnv: []
# More volumes and their mounts, such as a repository for `paddock.models` to import.
extraVolumes: []
extraVolumeMounts: []
# Extra annotations for the pods, such as those that tell Prometheus to scrape /actuator/prometheus.
podAnnotations: {}
# The pods' users. OpenShift assigns its own, so set the three ids to null there.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
# Labels that a pod's node must have.
nodeSelector: {}
# Taints that the pods tolerate.
tolerations: []
# Rules for where the pods go. Several are spread over nodes where that is possible.
affinity: {}
