package spantest

import (
	"slices"
	"strings"
)

// The tasks of a Scene. W1 has Spout and Near, and W2 has Far and Sink.
const (
	Spout = 1 + iota
	Near
	Far
	Sink
)

const topology = `{"name": "scene", "timeout_ms": 1000, "max_pending": 0, "components": [
 {"id": "source", "kind": "spout", "durable": true, "tasks": [1], "streams": {"default": ["n"], "warmup": ["n"]}},
 {"id": "middle", "kind": "bolt", "tasks": [3, 2], "streams": {"default": ["n"]},
  "inputs": [{"from": "source", "stream": "default", "grouping": "shuffle"}]},
 {"id": "sink", "kind": "bolt", "tasks": [4], "streams": {},
  "inputs": [{"from": "middle", "stream": "default", "grouping": "none"}, {"from": "source", "stream": "warmup", "grouping": "none"}]}]}`

// Scene is a small run on two workers: a spout, a bolt with two tasks, and a sink.
type Scene struct {
	History
	W1, W2 *Process
	dead   []*Process
}

// NewScene starts both workers and sees one message through, so that the scene
// passes as it is. Edits are pairs of old and new text for the topology's JSON.
func NewScene(edits ...string) *Scene {
	s := NewBareScene(edits...)
	root := s.W1.Emit(Spout, Sink).Set("stream", "warmup").Message("warmup")
	s.W1.Settle(root, "acked", s.W2.Ack(s.W2.Transfer(root, Sink)))
	return s
}

// NewBareScene is NewScene without the message.
func NewBareScene(edits ...string) *Scene {
	s := &Scene{History: History{Run: "run-1", Topology: strings.NewReplacer(edits...).Replace(topology)}}
	s.W1, s.W2 = s.Start("w1"), s.Start("w2")
	s.Place([]int{Spout, Near}, []int{Far, Sink}, s.W1, s.W2)
	return s
}

// Place has processes adopt an assignment with these tasks on W1 and on W2.
func (s *Scene) Place(onW1, onW2 []int, adopters ...*Process) {
	for _, p := range adopters {
		p.Assign(map[*Process][]int{s.W1: onW1, s.W2: onW2})
	}
}

// Root emits a message from the spout on W1.
func (s *Scene) Root(id string, targets ...int) *Span {
	return s.W1.Emit(Spout, targets...).Message(id)
}

// Silence keeps End from stopping a process.
func (s *Scene) Silence(p *Process) { s.dead = append(s.dead, p) }

// Stop stops a process before the End.
func (s *Scene) Stop(p *Process, reason string) *Span {
	s.Silence(p)
	return p.Stop(reason)
}

// Kill ends a process without a stop, and has a launcher reap it.
func (s *Scene) Kill(p *Process) (reap *Span) {
	s.Silence(p)
	launcher := s.Start("launcher")
	reap = launcher.Reap(p)
	launcher.Stop("left")
	return reap
}

// End has the workers that are still running finish, and returns all spans.
func (s *Scene) End() []*Span {
	for _, p := range []*Process{s.W1, s.W2} {
		if !slices.Contains(s.dead, p) {
			s.Stop(p, "finished")
		}
	}
	return s.Spans
}
