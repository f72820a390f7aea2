# Takes OTLP in, keeps it in a file that verify reads, and forwards it to Jaeger.
# It can feed verify --listen too. docs/jaeger.md lists the variables.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_GRPC_ADDRESS:-127.0.0.1:4317}
      http:
        endpoint: ${env:COLLECTOR_HTTP_ADDRESS:-127.0.0.1:4318}

exporters:
  file:
    path: ${env:COLLECTOR_FILE:-runs/collector.jsonl}
    create_directory: true
    append: true # or a restart empties the file
    flush_interval: 100ms
  otlp_http/jaeger:
    endpoint: ${env:JAEGER_OTLP_URL:-http://127.0.0.1:14318}
    compression: none
    # When Jaeger lags or is away, hold spans, and then make the senders wait.
    retry_on_failure:
      initial_interval: 200ms
      max_interval: 5s
      max_elapsed_time: 0s
    sending_queue:
      sizer: bytes
      queue_size: 268435456
      block_on_overflow: true
  # Idle unless it is in the pipeline: COLLECTOR_EXPORTERS='[file, otlp_http/jaeger, otlp_http/verify]'
  otlp_http/verify:
    endpoint: ${env:VERIFY_OTLP_URL:-http://127.0.0.1:24318}
    compression: none
    retry_on_failure: # a span that is given up leaves the proof waiting
      initial_interval: 200ms
      max_interval: 5s
      max_elapsed_time: 0s
    sending_queue:
      sizer: bytes
      queue_size: 268435456
      block_on_overflow: true
      num_consumers: 1 # keeps the spans in order

service:
  telemetry:
    metrics:
      level: none
  pipelines:
    # No batch processor: it answers before it exports, so a sender would never
    # hear of a loss. Workers send batches anyway.
    traces:
      receivers: [otlp]
      exporters: ${env:COLLECTOR_EXPORTERS:-[file, otlp_http/jaeger]}
