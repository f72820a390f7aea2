//go:build ci

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const withLibrary = `
workers: 3
spouts:
  numbers:
    command: [%s]
    with: {count: 200}
    fields: [n, text]
    durable: true
    end_when_idle: 300ms
bolts:
  picky:
    command: [%s]
    parallelism: 3
    fields: [n, text]
    inputs: [{from: numbers, grouping: fields, fields: [n]}]
  sink: {use: discard, inputs: [{from: picky}]}
expect:
  - {values: acks, component: sink, where: {text: "ŽLUŤ 🌩"}, field: n, include: {from: 1, to: 200}}
  - {count: fails, component: picky}
  - {count: replays}
  - {count: crashes, equals: 1}
  - {count: errors, %s}
  - {count: given_up, equals: 0}
`

// multilangLibraries returns a venv with pystorm and streamparse, and Storm's own modules under resources/.
func multilangLibraries(t *testing.T) string {
	t.Helper()
	install := exec.Command(filepath.Join(repository, "tools", "multilang.sh"))
	install.Stderr = os.Stderr
	printed, err := install.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(printed))
}

func TestFromSparseQuickstartToAVerdict(t *testing.T) {
	s, venv := newSandbox(t), filepath.Join(multilangLibraries(t), "bin")
	path := strings.Join([]string{venv, bin, os.Getenv("PATH")}, string(os.PathListSeparator))
	s.env = append(s.env, "PATH="+path, "LEIN_ROOT=1") // sparse asks for this when it is run as root
	s.run(s.dir, true, "sh", "-ec", s.documented("multilang.md", "sparse quickstart"))
	s.write("wordcount/src/wordcount.yaml", s.documented("multilang.md", "spouts.words.WordSpout"))
	said := s.run(s.path("wordcount"), true, "sh", "-ec", s.documented("multilang.md", "worker up src/wordcount.yaml"))
	if !regexp.MustCompile(`PASS: .* [1-9][\d,]* untracked copies delivered, 0 lost, 0 open`).MatchString(said) {
		t.Error(said)
	}
}

// Each library's spout and bolt carry text that is not ASCII, replay a failure,
// and outlive the death of a worker: w2 has the spout, and w1 a bolt.
func TestRealMultilangLibraries(t *testing.T) {
	libraries, components := multilangLibraries(t), filepath.Join(repository, "test", "e2e", "testdata", "multilang")
	python, modules := filepath.Join(libraries, "bin", "python"), filepath.Join(libraries, "resources")
	for library, command := range map[string]string{
		"pystorm":     fmt.Sprintf("%q, %q, ROLE", python, filepath.Join(components, "with_pystorm.py")),
		"streamparse": fmt.Sprintf("%q, -m, streamparse.run, with_streamparse.ROLE", python),
		"storm.py":    fmt.Sprintf("%q, %q, ROLE", python, filepath.Join(components, "with_storm.py")),
		"storm.js":    fmt.Sprintf("node, %q, ROLE", filepath.Join(components, "with_storm.js")),
	} {
		for _, victim := range []string{"w1", "w2"} {
			t.Run(library+" without "+victim, func(t *testing.T) {
				s := newSandbox(t)
				s.env = append(s.env, "PYTHONPATH="+modules+":"+components, "NODE_PATH="+modules, "PYTHONDONTWRITEBYTECODE=1")
				role := func(name string) string { return strings.Replace(command, "ROLE", name, 1) }
				errors, shown := "equals: 0", ""
				if library == "storm.py" { // its bolt fails a tuple by raising, and lives on
					errors, shown = "at_least: 1", "ValueError: not yet"
				}
				file := s.write("library.yaml", fmt.Sprintf(withLibrary, role("Numbers"), role("Picky"), errors))
				s.worker("up", file, "--fault=kill:"+victim+"@1.5s").exits(0).says("The run finished", "6 expectations", shown)
			})
		}
	}
}

func TestPythonExample(t *testing.T) {
	s := newSandbox(t)
	s.env = append(s.env, "PYTHONDONTWRITEBYTECODE=1")
	s.worker("up", filepath.Join(repository, "examples", "python", "wordcount.yaml"), "--strict").exits(0).says("2 expectations")
}

func TestNoChildOutlivesItsWorker(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newSandbox(t)
			// A wrapper, whose own child heeds neither its input nor a polite signal.
			s.write("deaf.sh", `trap '' TERM HUP; sleep 3600 & echo $! >pid; printf '{"pid": 1}\nend\n'; wait`)
			w := s.worker("run", "--drain-timeout=100ms", s.write("deaf.yaml", "spouts: {deaf: {command: [sh, deaf.sh], fields: [v]}}"))
			var pid []byte
			s.await("the child", func() bool {
				pid, _ = os.ReadFile(s.path("pid"))
				return len(pid) > 0
			})
			w.signal(signal)
			s.await("the child's end", func() bool {
				status, err := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/status")
				return err != nil || strings.Contains(string(status), "zombie")
			})
		})
	}
}
