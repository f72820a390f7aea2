#!/usr/bin/env bash
# Runs the Collector and Jaeger on loopback until Ctrl-C. It takes the release
# binaries otelcol-contrib and jaeger from PATH, and builds any that is not there.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! collector=$(command -v otelcol-contrib); then
	echo "Building the Collector; the first time takes a few minutes."
	collector=$PWD/bin/collector
	tools/build.sh collector
fi
if ! jaeger=$(command -v jaeger); then
	echo "Building Jaeger; the first time takes several minutes."
	jaeger=$PWD/bin/jaeger
	tools/build.sh jaeger
	if [[ -z ${JAEGER_UI_FILES:-} ]]; then
		if [[ -d bin/jaeger-ui ]] || tools/jaeger/get-ui.sh bin/jaeger-ui; then
			export JAEGER_UI_FILES=$PWD/bin/jaeger-ui
		else
			echo "Jaeger will serve its API, but no UI. Its release binary has one: see docs/jaeger.md." >&2
		fi
	fi
fi

mkdir -p bin
"$jaeger" --config tools/jaeger/config.yaml >bin/jaeger.log 2>&1 &
jaeger_pid=$!
"$collector" --config otel-collector.yaml >bin/collector.log 2>&1 &
collector_pid=$!
trap 'kill "$collector_pid" "$jaeger_pid" 2>/dev/null || true; wait' EXIT
trap 'exit 0' INT TERM

# check NAME PID ends the script if that program has ended, and says why.
check() {
	kill -0 "$2" 2>/dev/null && return
	echo "$1 ended; from bin/$1.log: $(tail -n 1 "bin/$1.log")" >&2
	exit 1
}

announced=false
while sleep 0.5; do
	check jaeger "$jaeger_pid"
	check collector "$collector_pid"
	if ! $announced && grep -q 'is ready' bin/jaeger.log && grep -q 'is ready' bin/collector.log; then
		announced=true
		echo "Send spans with  --otlp http://${COLLECTOR_HTTP_ADDRESS:-127.0.0.1:4318}"
		echo "See them at      http://${JAEGER_UI_ADDRESS:-127.0.0.1:16686}"
		echo "They are kept in ${COLLECTOR_FILE:-runs/collector.jsonl}. Ctrl-C stops both programs."
	fi
done
