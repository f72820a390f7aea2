package cli

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/supervisor"
)

// verifier is the launcher's hold on its [judge].
type verifier struct {
	brief
	dir rundir.Dir
	cmd *exec.Cmd
	// updates holds only the latest, so that a busy judge cannot hold the run up.
	updates chan update
	exited  chan struct{}

	mu   sync.Mutex
	view supervisor.View
	// screen is nil once the judge may write for itself.
	screen io.Writer
}

// startVerifier also finds out whether the address to serve can be had, before a run is spent.
func startVerifier(b brief, screen io.Writer) (*verifier, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	v := &verifier{brief: b, cmd: exec.Command(executable, "run", judgeFlag), updates: make(chan update, 1), exited: make(chan struct{}), screen: screen}
	v.cmd.Stdout, v.cmd.Stderr, v.cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{theirs}
	v.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // the terminal's Ctrl-C only drains the run
	in, err := v.cmd.StdinPipe()
	if err == nil {
		err = v.cmd.Start()
	}
	if _ = theirs.Close(); err != nil {
		return nil, fmt.Errorf("cannot start verifying: %w", err)
	}
	go func() {
		out := gob.NewEncoder(in)
		_ = out.Encode(b) // if it has died, Wait says how
		for u := range v.updates {
			_ = out.Encode(u)
		}
	}()
	go func() {
		_ = v.cmd.Wait() // cmd.ProcessState tells how it went
		close(v.exited)
	}()
	from := gob.NewDecoder(ours)
	if b.Serve != "" {
		var first news
		if err := from.Decode(&first); err != nil {
			v.dismiss()
			return nil, fmt.Errorf("cannot start verifying: %s", v.cmd.ProcessState)
		} else if first.Refusal != "" {
			v.dismiss()
			return nil, errors.New(first.Refusal)
		}
		say("The live page is at %s", first.Serving)
	}
	go v.hear(from)
	return v, nil
}

func (v *verifier) hear(from *gob.Decoder) {
	for {
		var n news
		if from.Decode(&n) != nil {
			return
		}
		v.mu.Lock()
		if n.View != nil {
			v.view = *n.View
		} else if v.screen != nil {
			_, _ = fmt.Fprintln(v.screen, "verify:", printable.Line(n.Line)) // the verdict tells it too
		}
		v.mu.Unlock()
	}
}

func (v *verifier) send(u update) {
	select {
	case <-v.updates:
	default:
	}
	u.Dir = v.dir
	v.updates <- u
}

func (v *verifier) Begin(dir rundir.Dir) {
	v.dir = dir
	v.send(update{})
}

func (v *verifier) Look(released map[string]journal.Release) supervisor.View {
	select {
	case <-v.exited:
		return supervisor.View{Notes: []string{fmt.Sprintf("verifying has ended (%s), so nothing more is judged or deleted", v.cmd.ProcessState)}}
	default:
	}
	if v.Keep > 0 {
		v.send(update{Released: released})
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.view
}

// verdict has it printed once the run is over, and returns its exit status. If none
// comes, it says how to get one.
func (v *verifier) verdict(signals <-chan os.Signal) (status int) {
	v.mu.Lock()
	v.screen = nil
	v.mu.Unlock()
	v.send(update{Over: true})
	for waiting := true; waiting; {
		select {
		case s := <-signals:
			_ = v.cmd.Process.Signal(s) // it may have exited just now
		case <-v.exited:
			waiting = false
		}
	}
	status = assertions.Inconclusive.ExitCode()
	switch code := v.cmd.ProcessState.ExitCode() - exitJudged; code {
	case assertions.Pass.ExitCode(), assertions.Fail.ExitCode(), assertions.Inconclusive.ExitCode():
		return code
	case exitWrongCall:
		status = exitWrongCall
	default:
		how := v.cmd.ProcessState.String()
		if how == "signal: killed" {
			how += ", as happens when memory runs out"
		}
		complain(errors.New("verifying ended without a verdict: " + how))
	}
	if v.Keep > 0 {
		say("What --keep has left of the run is in %s (%s). It cannot pass if spans were deleted. To judge it:", v.dir, v.dir.Size())
	} else {
		say("The run is safe in %s (%s). To judge it, here or on a machine with more memory:", v.dir, v.dir.Size())
	}
	say("  %s", v.commandLine(v.dir))
	return status
}

// dismiss ends a judge that got no run to judge.
func (v *verifier) dismiss() {
	_ = v.cmd.Process.Kill() // it has usually exited
	<-v.exited
	close(v.updates)
}
