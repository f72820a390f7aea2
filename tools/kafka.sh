#!/usr/bin/env bash
# Fetches the jars of a Kafka broker with Maven, and prints their folder.
set -euo pipefail

kafka=4.4.0
dir=${XDG_CACHE_HOME:-$HOME/.cache}/stormproof/kafka-$kafka
if [[ ! -d $dir ]]; then
	mkdir -p "$(dirname "$dir")"
	stage=$(mktemp -d "$dir.XXXXXX")
	trap 'rm -rf "$stage"' EXIT
	cat >"$stage/pom.xml" <<-POM
		<project>
		  <modelVersion>4.0.0</modelVersion>
		  <groupId>stormproof</groupId><artifactId>broker</artifactId><version>0</version>
		  <dependencies>
		    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>$kafka</version></dependency>
		  </dependencies>
		</project>
	POM
	mvn --batch-mode --quiet --file "$stage/pom.xml" dependency:copy-dependencies -DoutputDirectory="$stage/jars"
	[[ -d $dir ]] || mv "$stage/jars" "$dir" # another test may have fetched them meanwhile
fi >&2
echo "$dir"
