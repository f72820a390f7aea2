package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/assertions"
)

// out is the run's folder in every test that names one.
const out = "out"

type logLine struct {
	Message, Worker, Component, Reason string
	Values                             []int
}

// logged returns the lines with this message that the workers have logged so far.
func (s *sandbox) logged(message string) (lines []logLine) {
	s.Helper()
	logs, _ := os.ReadDir(s.path(out + "/logs")) // there is no folder at first
	for _, log := range logs {
		text, err := os.ReadFile(s.path(out + "/logs/" + log.Name()))
		s.must(err)
		for raw := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
			var line logLine
			s.must(json.Unmarshal(raw, &line))
			if line.Worker+".log" != log.Name() {
				s.Fatalf("%s has another worker's line: %s", log.Name(), raw)
			}
			if line.Message == message {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// awaitTuples waits until each of the workers has logged a further tuple.
func (s *sandbox) awaitTuples(workers ...string) {
	s.Helper()
	count := func(worker string) int {
		return len(slices.DeleteFunc(s.logged("tuple"), func(l logLine) bool { return l.Worker != worker }))
	}
	for _, worker := range workers {
		before := count(worker)
		s.await("a tuple on "+worker, func() bool { return count(worker) > before })
	}
}

// loggedValues returns, for each bolt of the subscription example, the n of its lines in order of size.
func (s *sandbox) loggedValues() map[string][]int {
	s.Helper()
	factors := map[string]int{"TestBoltOrig": 1, "TestBoltDouble": 10}
	seen := map[string][]int{"TestBoltOrig": nil, "TestBoltDouble": nil}
	for _, line := range s.logged("tuple") {
		n := line.Values[1] / factors[line.Component]
		if !slices.Equal(line.Values, []int{n % 10, n * factors[line.Component]}) {
			s.Fatalf("%s logged %v", line.Component, line.Values)
		}
		seen[line.Component] = append(seen[line.Component], n)
	}
	for _, values := range seen {
		slices.Sort(values)
	}
	return seen
}

// wantEachValueOnce checks, by the logs alone, that both bolts got 1…count exactly once.
func (s *sandbox) wantEachValueOnce(count int) {
	s.Helper()
	for bolt, values := range s.loggedValues() {
		if !slices.Equal(values, oneTo(count)) {
			s.Errorf("%s logged %v, want each of 1…%d once", bolt, values, count)
		}
	}
}

// wantEveryValue is wantEachValueOnce for a run with replays.
func (s *sandbox) wantEveryValue(count int) {
	s.Helper()
	for bolt, values := range s.loggedValues() {
		if values = slices.Compact(values); !slices.Equal(values, oneTo(count)) {
			s.Errorf("%s logged %v, want all of 1…%d", bolt, values, count)
		}
	}
}

func oneTo(count int) (numbers []int) {
	for n := range count {
		numbers = append(numbers, n+1)
	}
	return numbers
}

// wantStops checks the reason in each worker's last log line.
func (s *sandbox) wantStops(reasons ...string) {
	s.Helper()
	var got []string
	for _, line := range s.logged("stopped") {
		got = append(got, line.Reason)
	}
	if !slices.Equal(got, reasons) {
		s.Errorf("the workers stopped as %q, want %q", got, reasons)
	}
}

// proved has verify pass the folder's one run, and returns its account of it.
func (s *sandbox) proved(flags ...string) assertions.Run {
	s.Helper()
	var result assertions.Result
	verify := s.verify(append(flags, "--format=json", "--allow=nothing-open", out)...).exits(0)
	s.must(json.Unmarshal([]byte(verify.stdout.String()), &result))
	if len(result.Runs) != 1 {
		s.Fatalf("verify found %d runs, want 1", len(result.Runs))
	}
	if a := result.Account; a.RanOut && a.Open+a.Untracked.Open > 0 { // only a run that was cut short may leave work open
		s.Fatalf("the run finished with %s", a.Text)
	}
	return result.Runs[0]
}

// contents maps every path in the sandbox to what it holds.
func (s *sandbox) contents() map[string]string {
	s.Helper()
	contents := map[string]string{}
	s.must(filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = os.ReadFile(path)
		}
		contents[path] = string(data)
		return err
	}))
	return contents
}
