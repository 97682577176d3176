{{- if .Values.ingress.enabled }}
{{- $ingress := .Values.ingress }}
{{- $http := dict "port" "http" "host" (required "An ingress needs ingress.host." $ingress.host) "annotations" $ingress.annotations }}
{{- $grpc := dict "port" "grpc" "host" $ingress.grpcHost "annotations" $ingress.grpcAnnotations }}
{{- range list $http $grpc }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "paddock.name" $ }}-{{ .port }}
  labels:
    {{- include "paddock.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- if $ingress.tlsSecret }}
  tls:
    - hosts: [{{ .host | quote }}]
      secretName: {{ $ingress.tlsSecret | quote }}
  {{- end }}
  rules:
    - host: {{ .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "paddock.name" $ }}
                port:
                  name: {{ .port }}
{{- end }}
{{- end }}
{{- end }}
