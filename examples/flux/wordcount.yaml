# A word count as Storm's Flux describes one. From the repository's root:
#   worker up examples/flux/wordcount.yaml --filter examples/flux/dev.properties --end-when-idle 1s
name: ${name}

config:
  topology.workers: ${workers}

includes:
  - file: defaults.yaml
    override: false

spouts:
  - id: sentences
    className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout
    constructorArgs:
      - [python3, ../python/sentences.py]
      - [sentence]

bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs:
      - [python3, ../python/split.py]
      - [word]
    parallelism: ${split.parallelism}
  - id: count
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs:
      - [python3, ../python/count.py]
    configMethods:
      - name: setDefaultStream
        args: [[word, count]]
    parallelism: ${count.parallelism}

streams:
  - from: sentences
    to: split
    grouping:
      type: SHUFFLE
  - from: split
    to: count
    grouping:
      type: FIELDS
      args: [word]
