# yaml-language-server: $schema=../docs/topology.schema.json
# Counts the words of a text. The highest count that "report" logs for a word
# is its total.
name: wordcount
workers: 2

spouts:
  text:
    use: lines
    with: {path: wordcount.txt}  # beside this file

bolts:
  split:
    use: split
    parallelism: 2
    inputs:
      - {from: text, grouping: shuffle}
  count:
    use: count
    parallelism: 3
    inputs:
      # One task sees all of a word, whichever task split it off.
      - {from: split, grouping: fields, fields: [word]}
  report:
    use: log
    inputs:
      - {from: count, grouping: global}
