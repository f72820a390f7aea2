package cli

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// verify has the run judged, and returns the exit status for the verdict. If none
// comes, it says how to get one.
func (v *verdictFlags) verify(dir rundir.Dir) (status int) {
	v.brief.Dir = dir
	state, err := runJudge(v.brief)
	status = assertions.Inconclusive.ExitCode()
	switch code := state.ExitCode() - exitJudged; code {
	case assertions.Pass.ExitCode(), assertions.Fail.ExitCode(), assertions.Inconclusive.ExitCode():
		return code
	case exitWrongCall:
		status = exitWrongCall
	default:
		if console.TakesEscapes(os.Stderr) {
			fmt.Fprintln(os.Stderr) // after its bar
		}
		if err == nil {
			err = errors.New(state.String())
		} else if state != nil && state.String() == "signal: killed" {
			err = fmt.Errorf("%w, as happens when memory runs out", err)
		}
		complain(fmt.Errorf("verifying ended without a verdict: %w", err))
	}
	fmt.Fprintln(os.Stderr, printable.Line(fmt.Sprintf("The run is safe in %s (%s). To judge it, here or on a machine with more memory:", dir, dir.Size())))
	fmt.Fprintln(os.Stderr, " ", printable.Line(v.brief.commandLine()))
	return status
}

func runJudge(b brief) (*os.ProcessState, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	defer signal.Stop(signals)
	judge := exec.Command(executable, "run", judgeFlag)
	judge.Stdout, judge.Stderr = os.Stdout, os.Stderr
	in, err := judge.StdinPipe()
	if err == nil {
		err = judge.Start()
	}
	if err != nil {
		return nil, err
	}
	ended := make(chan error)
	go func() {
		_ = gob.NewEncoder(in).Encode(b) // if it has died, Wait says how
		ended <- judge.Wait()
	}()
	for {
		select {
		case s := <-signals:
			_ = judge.Process.Signal(s) // it may have exited just now
		case err := <-ended:
			return judge.ProcessState, err
		}
	}
}

// commandLine is the call of verify that gives the same verdict.
func (b brief) commandLine() string {
	line := "verify " + shellWord(string(b.Dir)) + " --excuse-faults"
	if b.Strict {
		line += " --strict"
	}
	for _, id := range b.Allow {
		line += " --allow " + shellWord(id)
	}
	for _, id := range b.Deny {
		line += " --deny " + shellWord(id)
	}
	if b.OwnExpectations {
		line += " --expect " + shellWord(b.Topology.Path)
	}
	for _, file := range b.Expect {
		line += " --expect " + shellWord(file.Path)
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:@+,-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
