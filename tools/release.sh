#!/usr/bin/env bash
# Builds release archives: tools/release.sh [FOLDER [OS/ARCH...]]
# Each holds worker, verify, the docs and the examples.
set -euo pipefail

out=${1:-dist}
mkdir -p "$out"
out=$(cd "$out" && pwd)
targets=("${@:2}")
((${#targets[@]})) || targets=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
for target in "${targets[@]}"; do
	name=stormproof-${target/\//-}
	if [[ -e $out/$name.tar.gz ]]; then
		echo "$out/$name.tar.gz exists; remove it, or name another folder" >&2
		exit 2
	fi
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -ldflags=-s -o "$stage/$name" ./cmd/...
	cp -R README.md CHANGELOG.md LICENSE docs examples otel-collector.yaml "$stage/$name"
	tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
	echo "$out/$name.tar.gz"
done
