# Jaeger v2 with an in-memory store, on loopback. Its OTLP port is not the usual
# one, which the Collector has.
extensions:
  jaeger_storage:
    backends:
      memory:
        memory:
          max_traces: 100000
  jaeger_query:
    enable_tracing: false # or it sends traces of its own queries to the Collector
    storage:
      traces: memory
    http:
      endpoint: ${env:JAEGER_UI_ADDRESS:-127.0.0.1:16686}
    grpc:
      endpoint: ${env:JAEGER_GRPC_ADDRESS:-127.0.0.1:16685}
    ui:
      assets_path: "${env:JAEGER_UI_FILES:-}" # empty: the UI inside the binary

receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:JAEGER_OTLP_ADDRESS:-127.0.0.1:14318}

exporters:
  jaeger_storage_exporter:
    trace_storage: memory

service:
  extensions: [jaeger_storage, jaeger_query]
  telemetry:
    metrics:
      level: none
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
