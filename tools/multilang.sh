#!/usr/bin/env bash
# Installs the multilang libraries that test/e2e runs against, and prints
# their folder. It needs python3 with venv, and Maven for Storm's own modules.
set -euo pipefail

storm=2.8.4
dir=${XDG_CACHE_HOME:-$HOME/.cache}/stormproof/multilang-$storm
if [[ ! -e $dir/complete ]]; then
	rm -rf "$dir"
	python3 -m venv "$dir"
	"$dir/bin/pip" install --quiet --disable-pip-version-check pystorm==3.1.4 streamparse==5.0.1
	for language in python javascript; do
		(cd "$dir" && mvn --batch-mode --quiet dependency:copy \
			-Dartifact="org.apache.storm:multilang-$language:$storm" -DoutputDirectory="$dir")
		python3 -m zipfile --extract "$dir/multilang-$language-$storm.jar" "$dir"
	done
	touch "$dir/complete"
fi >&2
echo "$dir"
