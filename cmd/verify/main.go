// Command verify proves delivery and ack semantics from the spans of a run.
// docs/verify.md describes it.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/printable"
)

// exitNotJudged is the status for a wrong call or unreadable input.
const exitNotJudged = 2

func main() {
	memory.KeepPeakLow()
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	status, err := verify(args, stdin, stdout, stderr)
	if err != nil {
		tell(stderr, err.Error())
		return exitNotJudged
	}
	return status
}

func verify(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int, err error) {
	call, err := parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		_, err = io.WriteString(stdout, help())
		return 0, err
	} else if err != nil {
		return 0, err
	}
	call.options.Stdin = stdin
	result, err := assertions.Verify(call.paths, call.options)
	if err != nil {
		return 0, err
	}
	if call.format != "text" { // the text has its notes within
		for _, note := range result.Notes {
			tell(stderr, "note: "+note)
		}
	}
	return result.Verdict.ExitCode(), formats[call.format](stdout, result)
}

func tell(stderr io.Writer, message string) {
	_, _ = fmt.Fprintln(stderr, "verify:", printable.Line(message)) // there is nowhere else to complain
}
