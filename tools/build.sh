#!/usr/bin/env bash
# Usage: build.sh collector|jaeger ...
#
# Builds each into bin/ from its own Go module, unless it is up to date.
set -euo pipefail
cd "$(dirname "$0")/.."

for name in "$@"; do
	case $name in
	collector) package=. ;;
	jaeger) package=github.com/jaegertracing/jaeger/cmd/jaeger ;;
	*) echo "build.sh: \"$name\" is neither collector nor jaeger" >&2 && exit 2 ;;
	esac
	go build -C "tools/$name" -buildvcs=false -ldflags=-s -o "$PWD/bin/$name" "$package"
done
