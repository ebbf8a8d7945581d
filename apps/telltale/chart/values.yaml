# Switch on at least one. Every other key under a provider is one of its settings, as in a configuration file.
providers:
  extensions:
    enabled: false
  fence-agents:
    enabled: false
  machine-pool:
    enabled: false
  virtualization:
    enabled: false

# Rights beyond those that the providers declare.
extraClusterRules: []

# Install the CRDs that the providers supply. Uninstalling keeps them.
crds: false

# No image is published: build the Containerfile, and name the result here.
image:
  repository: localhost/telltale
  # By default the chart's appVersion.
  tag: ''
imagePullSecrets: []

# Limit what is reconciled. With shards, these are the defaults of each.
namespaces: []
watchLabelSelector: ''

# One Deployment for each, with Leases of its own. No object may fall in two.
#   - name: a
#     watchLabelSelector: example.com/shard=a
#   - name: b
#     namespaces: [tenant-b]
shards: []

# For each Deployment.
replicas: 2
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 1Gi
# '' for none. A class comes with a ResourceQuota for it, without which some clusters refuse the pods.
priorityClassName: system-cluster-critical
# By default 60, or 600 with a provider whose effects must not be cut short.
terminationGracePeriodSeconds: null
logLevel: info

# A PodMonitor and alert rules. They need Prometheus Operator's CRDs.
monitoring:
  enabled: false
  # For a Prometheus that selects them by label.
  labels: {}

# An account that exists in the release's namespace, to run under. With '' the chart makes its own.
serviceAccountName: ''
serviceAccountAnnotations: {}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
