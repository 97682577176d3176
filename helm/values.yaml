image:
  # No image is published. Build the Dockerfile, and push it where the cluster can pull it.
  repository: paddock
  # Empty is the chart's appVersion.
  tag: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # Names of the secrets that a private registry needs.
  pullSecrets: []

# Any setting of config/application.yml by its full name, such as `paddock.limits.timeout: 30s`.
settings: {}

# More options for the JVM. Without -Xmx, the heap may grow to three quarters of the memory limit.
javaOptions: ""

# Allow 2.5 times the size of all stored versions, plus 1Gi. A CPU limit sets the number of compute threads.
resources:
  requests:
    cpu: "1"
    memory: 2Gi
  limits:
    memory: 2Gi

persistence:
  # The volume holds every stored version, uploads under way, and the unpacked form of archives.
  size: 10Gi
  # Empty is the cluster's default class.
  storageClass: ""
  # A claim to use in place of the chart's own.
  existingClaim: ""

service:
  # Paddock has no access control, so expose it only to those who may upload and delete models.
  type: ClusterIP
  # The port for REST and metrics.
  port: 8080

# How long a start may take to load every stored version before the pod is restarted.
startupSeconds: 600

# It must outlast the 65 seconds that a stopping server gives to requests under way.
terminationGracePeriodSeconds: 90

# Extra annotations for the pod, such as those that tell Prometheus to scrape /actuator/prometheus.
podAnnotations: {}
# Labels that the pod's node must have.
nodeSelector: {}
# Taints that the pod tolerates.
tolerations: []
# Rules for where the pod goes.
affinity: {}
