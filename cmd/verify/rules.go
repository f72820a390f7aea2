package main

import (
	"errors"

	"github.com/stormproof/stormproof/assertions"
)

const rulesUsage = `Usage: verify rules [ID]

Lists the rules and warnings. With an ID, says what holds, why it matters, what
usually breaks it and whose fault that is.

Example:
  verify rules sound-ack
`

func explainRules(args []string, std streams) (status int, err error) {
	flags := newFlags()
	if err := parseFlags(flags, args, rulesUsage, std); err != nil {
		return 0, err
	}
	if flags.NArg() > 1 {
		return 0, errors.New("verify rules takes at most one ID; see verify rules --help")
	}
	return 0, assertions.Explain(std.out, flags.Arg(0))
}
