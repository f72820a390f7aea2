#!/usr/bin/env bash
# Usage: get-ui.sh FOLDER
#
# Saves Jaeger's UI in a new folder. Jaeger's Go module has no UI. conda-forge's
# Jaeger has one inside, but is too old to take OTLP, so it is only run to serve
# those files.
set -euo pipefail
folder=${1:?usage: get-ui.sh FOLDER}
address=127.0.0.1:${UI_PORT:-26686}

if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
	echo "Getting Jaeger's UI takes micromamba, mamba or conda." >&2
	exit 1
fi
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; wait; rm -rf "$work"' EXIT
"$conda" create --yes --quiet --prefix "$work/env" --override-channels -c conda-forge jaeger-all-in-one=1.31.0 >/dev/null

flags=("--query.http-server.host-port=$address")
for port in admin.http. collector.grpc-server. collector.http-server. http-server. query.grpc-server. \
	processor.{jaeger-binary,jaeger-compact,zipkin-compact}.server-; do
	flags+=("--${port}host-port=127.0.0.1:0")
done
JAEGER_DISABLED=true "$work/env/bin/jaeger-all-in-one" "${flags[@]}" >"$work/log" 2>&1 &
server=$!

save() { curl --fail --silent --noproxy '*' --create-dirs --output "$work/ui/$2" "http://$address/$1"; }

until grep -q '"status":"ready"' "$work/log"; do
	kill -0 "$server" 2>/dev/null || { tail -n 1 "$work/log" >&2; exit 1; }
	sleep 0.1
done
save "" index.html
# The page names its scripts and styles, and the scripts name the pictures.
for pattern in 'static/(js|css)/[a-z0-9.]+\.chunk\.(js|css)' 'static/media/[a-z0-9.-]+'; do
	grep -Eohr "$pattern" "$work/ui" | sort -u | while read -r file; do
		save "$file" "$file"
	done
done
mkdir -p "$(dirname "$folder")"
mv "$work/ui" "$folder"
