package main

import (
	"errors"

	"github.com/stormproof/stormproof/internal/report"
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
	switch flags.NArg() {
	case 0:
		return 0, report.Rules(std.out)
	case 1:
		return 0, report.Rule(std.out, flags.Arg(0))
	}
	return 0, errors.New("verify rules takes at most one ID; see verify rules --help")
}
