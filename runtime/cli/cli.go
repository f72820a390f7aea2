// Package cli is the worker command line: `up`, which starts and verifies a whole
// run, `search`, which does so under many faults, `run`, which is one worker, and `check` and
// `state`, which only read. A program gets all of it, for its own spouts and bolts, by calling [Main].
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/internal/suggest"
)

const (
	exitAborted   = 1
	exitWrongCall = 2
)

const usage = `Usage:
  worker up FILE [flags]      start workers on this machine, run the topology, and verify the run
  worker search FILE [flags]  look for faults under which a run does not pass
  worker run FILE [flags]     be one worker of a run
  worker check FILE [flags]   validate the topology, and show its tasks or a diagram
  worker state FOLDER         print the keyed state that a run has stored

FILE is a topology file, or Storm's Flux YAML. "worker up --help" and the like list the flags.

Examples:
  worker up examples/subscription.yaml --workers 3 --strict
  worker up examples/faults.yaml --fault kill:w2@1s
  worker check examples/diamond.yaml --mermaid
  worker --version
`

var commands = []string{"up", "search", "run", "check", "state"}

// Main runs the command that os.Args names, and exits with its status. The workers
// of `up`, and its verifying, are further processes of the same program with the command
// `run`, so whatever main does before this call, each of them does too.
func Main(options ...Option) {
	var p program
	for _, option := range options {
		option.apply(&p)
	}
	status, err := p.dispatch(os.Args[1:])
	if err != nil && !errors.Is(err, errHelp) {
		complain(err)
		status = exitWrongCall
	}
	os.Exit(status)
}

func (p *program) dispatch(args []string) (status int, err error) {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, usage)
		return exitWrongCall, nil
	}
	switch args[0] {
	case "up":
		return p.up(args[1:])
	case "run":
		if len(args) == 2 && args[1] == judgeFlag {
			return p.judge(), nil
		}
		return p.run(args[1:])
	case "search":
		return p.search(args[1:])
	case "check":
		return 0, p.check(args[1:])
	case "state":
		return 0, showState(args[1:])
	case "help", "-h", "-help", "--help":
		if len(args) > 1 && args[1] != "help" && !strings.HasPrefix(args[1], "-") {
			return p.dispatch([]string{args[1], "--help"})
		}
		fmt.Print(usage)
		return 0, nil
	case "--version", "version":
		fmt.Println("worker", console.Version())
		return 0, nil
	case "verify":
		return 0, errors.New(`verify is a program of its own; see "verify --help"`)
	}
	if strings.ContainsAny(args[0], "./") {
		return 0, fmt.Errorf("a command comes first; did you mean \"worker up %s\"?", args[0])
	}
	if meant := suggest.Nearest(strings.TrimLeft(args[0], "-"), append(commands, "help", "version", "verify")); meant == "verify" {
		return p.dispatch([]string{meant})
	} else if meant != "" {
		return 0, fmt.Errorf("unknown command %q; did you mean %q?", args[0], meant)
	}
	return 0, errors.New(suggest.Unknown("command", args[0], commands))
}

func complain(err error) { fmt.Fprintln(os.Stderr, "worker:", printable.Line(err.Error())) }
