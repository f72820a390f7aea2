package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestRunIsSafeIfVerifyingDies(t *testing.T) {
	t.Parallel()
	for says, end := range map[string]func(up *process, judge *os.Process){
		"signal: killed, as happens when memory runs out": func(up *process, judge *os.Process) { up.s.must(judge.Kill()) },
		"exit status 2":      func(up *process, judge *os.Process) { up.s.must(judge.Signal(syscall.SIGABRT)) }, // Go ends as on a panic
		"signal: interrupt":  func(up *process, _ *os.Process) { up.ctrlC() },
		"signal: terminated": func(up *process, _ *os.Process) { up.signal(syscall.SIGTERM) },
	} {
		t.Run(says, func(t *testing.T) {
			s := newSandbox(t)
			up := s.worker("up", s.endless(), "--out", out, "--strict", "--expect", s.write("it's mine.yaml", "[{count: replays, at_most: 0}]"))
			s.awaitTuples("w1", "w2")
			// Verifying cannot end while nobody reads the page that it writes.
			s.must(syscall.Mkfifo(s.path(out+"/report.html"), 0o600))
			judge := up.childWith("--judge-for-launcher")
			s.await("verifying", func() bool { return handlesAbort(judge) })
			up.ctrlC()
			up.says("The run drained")
			end(up, judge)
			up.exits(3).says("verifying ended without a verdict: "+says, "The run is safe in out (")
			s.must(os.Remove(s.path(out + "/report.html")))
			_, command, _ := strings.Cut(up.stderr.String(), "\n  verify ")
			s.start("sh", "-c", filepath.Join(bin, "verify ")+command).exits(0).says("PASS", "1 expectation")
		})
	}
}

// handlesAbort reports whether Go's runtime has taken over SIGABRT in a new process.
func handlesAbort(p *os.Process) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid)) // then nothing is caught
	_, caught, _ := strings.Cut(string(status), "SigCgt:\t")
	caught, _, _ = strings.Cut(caught, "\n")
	mask, _ := strconv.ParseUint(caught, 16, 64)
	return mask&(1<<(syscall.SIGABRT-1)) != 0
}
