package tracing

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/journal"
)

// TestMain lets the test binary stand in for a worker that dies.
func TestMain(m *testing.M) {
	if role := os.Getenv("TRACING_TEST_ROLE"); role != "" {
		recordUntilDeath(role, os.Args[1])
	}
	m.Run()
}

func recordUntilDeath(role, path string) {
	open, fatal := OpenJournal, (func(error))(nil)
	if role == "broken sdk" {
		open, fatal = OpenSDK, func(err error) { fmt.Fprint(os.Stderr, "fatal: ") } // wrongly returns
	}
	r, err := open(path, subscription, fatal)
	if err == nil && role != "busy" {
		err = r.file.out.Close()
	}
	if err != nil {
		panic(err)
	}
	r.HoldMarks(true) // the tests count spans
	for n := 1; ; n++ {
		if recordTree(r, n); n%1000 == 0 && role == "busy" {
			r.Flush()
			fmt.Println(1 + n*spansPerTree)
		}
	}
}

func child(t *testing.T, role string) (command *exec.Cmd, path string) {
	path = filepath.Join(t.TempDir(), "spans.otlp")
	command = exec.CommandContext(t.Context(), os.Args[0], path)
	command.Env = append(os.Environ(), "TRACING_TEST_ROLE="+role)
	return command, path
}

func TestKillLeavesAPrefixWithAllThatWasFlushed(t *testing.T) {
	command, path := child(t, "busy")
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var flushed int
	if _, err := fmt.Fscanln(bufio.NewReader(out), &flushed); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Kill(); err != nil || command.Wait() == nil {
		t.Fatalf("the child was not killed: %v", err)
	}
	spans := readSpans(t, path)
	last, err := journal.LastSeq(path)
	if len(spans) < flushed || last != int64(len(spans)) {
		t.Errorf("%d spans were flushed, %d are there, and LastSeq says %d, %v", flushed, len(spans), last, err)
	}
}

func TestWriteErrorEndsTheProcess(t *testing.T) {
	for role, want := range map[string]string{
		"broken journal": "cannot record spans: write ",
		"broken sdk":     "fatal: cannot record spans: write ",
	} {
		command, _ := child(t, role)
		out, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(out), want) || strings.Count(string(out), "\n") != 1 {
			t.Errorf("%s: %v, %q", role, err, out)
		}
	}
}
