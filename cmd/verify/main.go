// Command verify proves delivery and ack semantics from the spans of a run.
// docs/verify.md describes it.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/printable"
)

// exitNotJudged is the status for a wrong call or unreadable input.
const exitNotJudged = 2

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// subcommands are the first words that mean something other than a path.
var subcommands = map[string]func(args []string, std streams) (status int, err error){
	"convert": convert,
	"push":    push,
	"rules":   explainRules,
	"tree":    tree,
}

func main() {
	memory.KeepPeakLow()
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	command := verify
	if len(args) > 0 && subcommands[args[0]] != nil {
		command, args = subcommands[args[0]], args[1:]
	}
	status, err := command(args, streams{stdin, stdout, stderr})
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		tell(stderr, err.Error())
		return exitNotJudged
	}
	return status
}

func tell(stderr io.Writer, message string) {
	_, _ = fmt.Fprintln(stderr, "verify:", printable.Line(message)) // there is nowhere else to complain
}
