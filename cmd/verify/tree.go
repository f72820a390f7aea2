package main

import (
	"errors"

	"github.com/stormproof/stormproof/assertions"
)

const treeUsage = `Usage: verify tree [--message ID] [--trace ID] PATH...

Draws tuple trees: every attempt of a message, with its components, tasks,
workers, times and values. A subtree that a join shares is drawn once, and
names its other trees. With no flag it draws a few telling trees.

  verify tree runs/
  verify tree --message 42 runs/

Exit status: 0 if a tree was drawn, whatever the verdict, and otherwise 2.
`

func tree(args []string, std streams) (status int, err error) {
	var query assertions.TreeQuery
	options := assertions.Options{Stdin: std.in, Whole: true}
	flags := newFlags()
	flags.StringVar(&query.Message, "message", "", "draw every attempt of the message `ID`")
	flags.StringVar(&query.Trace, "trace", "", "draw the tree in the trace `ID`, and its message's other attempts")
	flags.StringVar(&options.Run, "run", "", "look only in the run `ID`")
	if err := parseFlags(flags, args, treeUsage, std); err != nil {
		return 0, err
	}
	if flags.NArg() == 0 {
		return 0, errors.New("name a run's folder, a trace file, or - for standard input; see verify tree --help")
	}
	result, err := assertions.Verify(flags.Args(), options)
	if err != nil {
		return 0, err
	}
	for _, note := range result.Notes {
		tell(std.err, "note: "+note)
	}
	return 0, result.WriteTrees(std.out, query)
}
