package multilang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

// Spout returns a maker of spouts, each with a child of its own. They need
// SpoutSpec.OwnReplay.
func Spout(config Config) func() runtime.Spout {
	return func() runtime.Spout {
		return &spout{child: child{Config: config}, pending: map[string][]json.RawMessage{}}
	}
}

type spout struct {
	child
	out    *runtime.SpoutCollector
	active bool
	latest atomic.Value // the name of the last command

	idsMu sync.Mutex
	// pending gives the child's own spelling of each id in flight, once for each emit.
	pending  map[string][]json.RawMessage
	lastBusy time.Time
}

type command struct {
	Command string          `json:"command"`
	ID      json.RawMessage `json:"id"`
}

var noID = json.RawMessage(`""`)

func (s *spout) Open(task *runtime.Task) error {
	s.out = task.SpoutCollector() // a child may emit before it is asked to
	s.out.FinishTurns()
	return s.open(task, s)
}

// turn sends a command, and returns once the child has finished with it.
func (s *spout) turn(name string, id json.RawMessage) error {
	s.latest.Store(name)
	number := s.ask(frame(command{name, id}))
	return s.await(func() bool { return s.synced.Load() >= number })
}

func (s *spout) debt() (unanswered, call string) {
	name, _ := s.latest.Load().(string)
	return fmt.Sprintf("the command %q, which calls for a sync,", name), name
}

func (*spout) leeway() time.Duration       { return 0 }
func (*spout) noteDeath() (blameless bool) { return false }

func (s *spout) Next(context.Context, *runtime.SpoutCollector) error {
	if !s.active {
		s.active = true
		if err := s.turn("activate", noID); err != nil {
			return err
		}
		s.noteBusy()
	}
	if err := s.turn("next", noID); err != nil {
		return err
	}
	s.noteWork()
	s.idsMu.Lock()
	defer s.idsMu.Unlock()
	if s.Idle == 0 || len(s.pending) > 0 || time.Since(s.lastBusy) < s.Idle {
		return nil
	}
	return runtime.ErrExhausted
}

func (s *spout) noteBusy() {
	s.idsMu.Lock()
	defer s.idsMu.Unlock()
	s.lastBusy = time.Now()
}

func (s *spout) Ack(id string)  { s.tell("ack", id) }
func (s *spout) Fail(id string) { s.tell("fail", id) }

func (s *spout) tell(outcome, id string) {
	s.idsMu.Lock()
	spelling := s.pending[id][0]
	if s.pending[id] = s.pending[id][1:]; len(s.pending[id]) == 0 {
		delete(s.pending, id)
	}
	s.idsMu.Unlock()
	_ = s.turn(outcome, spelling) // a child's death is reported where it is found
	s.noteBusy()
}

func (s *spout) obey(m *message) (err error) {
	if m.Command == "sync" {
		s.countSync()
		nudge(s.progress)
		return nil
	}
	if m.Command != "emit" {
		return breachf("sent the command %q, which a spout cannot", m.Command)
	}
	message := runtime.Message{ID: text(m.ID), Stream: m.Stream, Task: m.Task}
	if message.Values, err = m.values(); err != nil {
		return err
	}
	if string(m.ID) == `""` {
		message.ID = `""` // an id all the same
	}
	s.expect(message.ID, bytes.Clone(m.ID))
	tasks, err := s.out.Send(message)
	if err != nil {
		s.unexpect(message.ID)
	}
	return s.emitted(m, tasks, err)
}

// expect comes before the emit, whose outcome may be told before Send returns.
func (s *spout) expect(id string, spelling json.RawMessage) {
	s.idsMu.Lock()
	defer s.idsMu.Unlock()
	if s.lastBusy = time.Now(); id != "" {
		s.pending[id] = append(s.pending[id], spelling)
	}
}

func (s *spout) unexpect(id string) {
	s.idsMu.Lock()
	defer s.idsMu.Unlock()
	if spellings := s.pending[id]; len(spellings) > 1 {
		s.pending[id] = spellings[:len(spellings)-1]
	} else {
		delete(s.pending, id)
	}
}

// Close deactivates the child, and lets it hear what is still on its way.
func (s *spout) Close() error {
	if s.active {
		number := s.ask(frame(command{"deactivate", noID}))
		for deadline := time.After(lastWordsTime); s.synced.Load() < number; {
			select {
			case <-s.progress:
			case <-s.ended:
				number = 0
			case <-deadline:
				number = 0
			}
		}
	}
	return s.child.Close()
}
