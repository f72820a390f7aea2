// Command verify proves delivery and ack semantics from the spans of a run.
// docs/verify.md describes it.
package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/internal/suggest"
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
	command, rest := verify, args
	if len(args) > 0 && subcommands[args[0]] != nil {
		command, rest = subcommands[args[0]], args[1:]
	}
	status, err := command(rest, streams{stdin, stdout, stderr})
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		tell(stderr, err.Error()+mistypedCommand(args))
		return exitNotJudged
	}
	return status
}

// mistypedCommand takes a first word that is no file for a subcommand, if it is near one.
func mistypedCommand(args []string) string {
	if len(args) == 0 || subcommands[args[0]] != nil || strings.ContainsAny(args[0], "-./") {
		return ""
	}
	nearest := suggest.Nearest(args[0], slices.Sorted(maps.Keys(subcommands)))
	if _, err := os.Lstat(args[0]); err == nil || nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean the command \"verify %s\"?", nearest)
}

func tell(stderr io.Writer, message string) {
	_, _ = fmt.Fprintln(stderr, "verify:", printable.Line(message)) // there is nowhere else to complain
}
