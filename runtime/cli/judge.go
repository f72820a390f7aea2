package cli

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

const (
	// judgeFlag turns `run` into the process in which `up` verifies its run. A long run may
	// not fit in memory, and a process that dies of that cannot say what to do next.
	judgeFlag = "--judge-for-launcher"
	// exitJudged is added to the verdict's status. A user's main may exit with 0 or 1
	// before it calls [Main], and that is no verdict.
	exitJudged = 80
	// exitCannotJudge is the status after a complaint.
	exitCannotJudge = exitJudged + exitWrongCall
)

// brief is what that process reads from standard input.
type brief struct {
	Dir         rundir.Dir
	Strict      bool
	Allow, Deny []string
	Topology    source
	// OwnExpectations is true if the topology file has some.
	OwnExpectations bool
	Expect          []source
}

// source is a file as the launcher read it, since it may have changed or have been a pipe.
type source struct {
	Path string
	Text []byte
}

func (b brief) options() assertions.Options {
	return assertions.Options{Strict: b.Strict, Allow: b.Allow, Deny: b.Deny, ExcuseFaults: true}
}

func (p *program) judge() (status int) {
	supervisor.SurviveBrokenPipe()
	var b brief
	err := gob.NewDecoder(os.Stdin).Decode(&b)
	if err == nil {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // it ends when the launcher has gone
			os.Exit(exitCannotJudge)
		}()
		status, err = p.giveVerdict(b)
	}
	if err != nil {
		complain(err)
		return exitCannotJudge
	}
	return exitJudged + status
}

func (p *program) giveVerdict(b brief) (status int, err error) {
	memory.KeepPeakLow()
	file, err := p.newCommand("up", "").interpret(b.Topology.Path, b.Topology.Text)
	for i := 0; i < len(b.Expect) && err == nil; i++ {
		err = file.AddExpectations(b.Expect[i].Path, b.Expect[i].Text)
	}
	if err != nil {
		return 0, err
	}
	options, traces := b.options(), []string{b.Dir.Traces()}
	options.Expect = (*assertions.Expectations)(file.Expect)
	var clearBar func()
	options.Progress, clearBar = console.Progress(os.Stderr, traces)
	result, err := assertions.Verify(traces, options)
	if clearBar(); err != nil {
		return 0, err
	}
	if err := b.Dir.SaveReport(result.WriteHTML); err != nil {
		complain(err) // the verdict stands without it
	} else {
		fmt.Fprintln(os.Stderr, printable.Line("The report is "+b.Dir.Report()))
	}
	fmt.Fprintln(os.Stderr)
	return result.Verdict.ExitCode(), writeVerdict(result)
}

func writeVerdict(result *assertions.Result) error {
	if console.TakesColour(os.Stdout) {
		return result.WriteColouredText(os.Stdout)
	}
	return result.WriteText(os.Stdout)
}
