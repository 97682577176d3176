# Several replicas behind ingress-nginx, scaled by load. Make the secrets first.
#   helm install paddock helm --values helm/examples/production.yaml --set image.repository=REGISTRY/paddock
access:
  existingSecret: paddock-admin
database:
  url: jdbc:postgresql://postgres:5432/paddock
  existingSecret: paddock-database
s3:
  bucket: paddock-models
  region: eu-west-1
  existingSecret: paddock-s3
settings:
  # Leaves out the sample model.
  paddock.models: ""
resources:
  requests:
    cpu: "4"
    memory: 8Gi
  limits:
    cpu: "4"
    memory: 8Gi
ingress:
  enabled: true
  className: nginx
  host: paddock.example.com
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "600"
  grpcHost: grpc.paddock.example.com
  grpcAnnotations:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
  tlsSecret: paddock-tls
autoscaling:
  enabled: true
networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchExpressions:
          - {key: kubernetes.io/metadata.name, operator: In, values: [ingress-nginx, monitoring]}
serviceMonitor:
  enabled: true
