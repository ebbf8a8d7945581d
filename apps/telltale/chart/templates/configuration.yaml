apiVersion: v1
kind: ConfigMap
metadata:
  name: telltale
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "telltale.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- include "telltale.configuration" . | nindent 4 }}
