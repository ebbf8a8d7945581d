apiVersion: v1
kind: Service
metadata:
  name: telltale-metrics
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "telltale.labels" . | nindent 4 }}
spec:
  selector: {{- include "telltale.labels" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
{{- if .Values.monitoring.enabled }}
{{- range (.Files.Get "generated/declarations.yaml" | fromYaml).monitoring }}
{{- $_ := set .metadata "namespace" $.Release.Namespace }}
{{- $_ := merge .metadata.labels $.Values.monitoring.labels }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
