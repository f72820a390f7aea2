# The Collector and Jaeger: see docs/jaeger.md. A container's loopback is its own,
# so they listen on every interface inside, and are published on loopback only.
name: stormproof

services:
  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    command: [--config, /etc/stormproof/otel-collector.yaml]
    user: "0" # a new volume belongs to root
    environment:
      COLLECTOR_GRPC_ADDRESS: 0.0.0.0:4317
      COLLECTOR_HTTP_ADDRESS: 0.0.0.0:4318
      COLLECTOR_FILE: /data/collector.jsonl
      JAEGER_OTLP_URL: http://jaeger:4318
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318
    volumes:
      - ./otel-collector.yaml:/etc/stormproof/otel-collector.yaml:ro
      - traces:/data
    depends_on: [jaeger]

  jaeger:
    image: jaegertracing/jaeger:2.12.0
    command: [--config, /etc/stormproof/jaeger.yaml]
    environment:
      JAEGER_OTLP_ADDRESS: 0.0.0.0:4318
      JAEGER_UI_ADDRESS: 0.0.0.0:16686
    ports:
      - 127.0.0.1:16686:16686
    volumes:
      - ./tools/jaeger/config.yaml:/etc/stormproof/jaeger.yaml:ro

  # Only by name, as in "docker compose up -d kafka": see docs/kafka.md. The image's
  # own settings make one node, which tells its clients to come to localhost:9092.
  kafka:
    image: apache/kafka:4.4.0
    profiles: [kafka]
    ports:
      - 127.0.0.1:9092:9092

volumes:
  traces:
