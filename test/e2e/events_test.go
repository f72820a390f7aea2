package e2e

import (
	"bytes"
	"encoding/json"
	"os"
)

// event is a log line about the worker itself.
type event struct {
	Message, Run, Process, Gossip, Links, Error string
	Members                                     []string
	Workers                                     int
	Suspended                                   bool
}

// events returns the lines with this message that one worker has logged so far.
func (s *sandbox) events(worker, message string) (events []event) {
	s.Helper()
	text, _ := os.ReadFile(s.path(out + "/logs/" + worker + ".log")) // there is no file at first
	for raw := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		if bytes.Contains(raw, []byte(`"message":"`+message+`"`)) {
			var e event
			s.must(json.Unmarshal(raw, &e))
			events = append(events, e)
		}
	}
	return events
}

// awaitEvent waits for the worker's first line with this message.
func (s *sandbox) awaitEvent(worker, message string) event {
	s.Helper()
	s.await(worker+" to log "+message, func() bool { return len(s.events(worker, message)) > 0 })
	return s.events(worker, message)[0]
}

// awaitAssignment waits until each worker's latest assignment is for so many workers.
func (s *sandbox) awaitAssignment(size int, workers ...string) {
	s.Helper()
	for _, worker := range workers {
		s.await("an assignment on "+worker, func() bool {
			all := s.events(worker, "assigned")
			return len(all) > 0 && all[len(all)-1].Workers == size
		})
	}
}

// byHand starts a `worker run` in the run's folder.
func (s *sandbox) byHand(file, name string, flags ...string) *process {
	return s.worker(append([]string{"run", file, "--name", name, "--out", out}, flags...)...)
}

// pair starts the workers a and b by hand, and waits until both are at work.
func (s *sandbox) pair(file string, flags ...string) (a, b *process) {
	s.Helper()
	a = s.byHand(file, "a", append(flags, "--min-workers=2")...)
	b = s.byHand(file, "b", append(flags, "--join", a.address())...)
	s.awaitTuples("a", "b")
	return a, b
}
