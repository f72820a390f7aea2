package multilang

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

const (
	heartbeatInterval = time.Second
	// answeredKept is how many answered tuples are remembered, so that a second
	// answer or a late anchor can be recorded.
	answeredKept = 4096
)

// Bolt returns a maker of bolts, each with a child of its own.
func Bolt(config Config) func() runtime.Bolt {
	return func() runtime.Bolt {
		first := rand.Int64N(1 << 62)
		return &bolt{child: child{Config: config}, firstID: first, lastID: first, oldestID: first, tuples: map[int64]*handed{}}
	}
}

// bolt follows each tuple with a heartbeat, and waits for the sync. So no heartbeat
// ever stands behind a backlog, which is how Storm comes to kill a busy child, and
// all that the child does about a tuple in its own turn is recorded before the run
// can end. A child that works in the background answers the heartbeat at once.
type bolt struct {
	child
	out *runtime.Collector

	tuplesMu                  sync.Mutex
	firstID, lastID, oldestID int64
	tuples                    map[int64]*handed
	answered                  []int64
}

type handed struct {
	tuple    *runtime.Tuple
	at       time.Time
	answered atomic.Bool
}

type tupleMessage struct {
	ID     string          `json:"id"`
	Comp   *string         `json:"comp"`
	Stream string          `json:"stream"`
	Task   int             `json:"task"`
	Tuple  json.RawMessage `json:"tuple"`
}

func (b *bolt) Open(task *runtime.Task) error {
	out, _ := (*engine.Task)(task).Collectors() // a child may emit before its first input
	b.out = (*runtime.Collector)(out)
	if err := b.open(task, b.obey); err != nil {
		return err
	}
	b.ask(b.heartbeat())
	go func() {
		for {
			select {
			case <-time.After(heartbeatInterval):
			case <-b.ended:
				return
			}
			if b.synced.Load() == b.asked.Load() {
				b.ask(b.heartbeat())
			}
		}
	}()
	return nil
}

func (b *bolt) heartbeat() []byte {
	return frame(tupleMessage{ID: b.remember(nil), Stream: "__heartbeat", Task: -1, Tuple: json.RawMessage("[]")})
}

func (b *bolt) Execute(in *runtime.Tuple, _ *runtime.Collector) error {
	payload, err := values.Append(nil, in.Values())
	if err != nil {
		return err
	}
	h := &handed{tuple: in, at: time.Now()}
	number := b.ask(append(frame(tupleMessage{
		ID: b.remember(h), Comp: new(in.Source()), Stream: in.Stream(), Task: in.SourceTask(), Tuple: values.AppendJSON(nil, payload),
	}), b.heartbeat()...))
	err = b.await(func() bool {
		// A child from before heartbeats never syncs. For it the answer must do.
		synced := b.synced.Load()
		return synced >= number || synced == 1 && (h.answered.Load() || in.IsTick())
	})
	if err == nil {
		b.noteWork()
	}
	return err
}

// remember returns a new id, under which it keeps h unless that is nil.
func (b *bolt) remember(h *handed) string {
	b.tuplesMu.Lock()
	defer b.tuplesMu.Unlock()
	// An id that is never answered must not be kept for ever.
	for timeout := b.task.Layout().Timeout; timeout > 0 && b.oldestID < b.lastID; b.oldestID++ {
		if old := b.tuples[b.oldestID+1]; old != nil && time.Since(old.at) < 2*timeout+time.Minute {
			break
		}
		delete(b.tuples, b.oldestID+1)
	}
	if b.lastID++; h != nil {
		b.tuples[b.lastID] = h
	}
	return strconv.FormatInt(b.lastID, 10)
}

// recall returns the tuple with an id, or nil if that is a heartbeat's or forgotten.
func (b *bolt) recall(id string, answering bool) (*handed, error) {
	b.tuplesMu.Lock()
	defer b.tuplesMu.Unlock()
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil || number <= b.firstID || number > b.lastID {
		return nil, breachf("named the tuple %q, which it was never given", excerpt([]byte(id)))
	}
	h := b.tuples[number]
	if h != nil && answering && !h.answered.Load() {
		if b.answered = append(b.answered, number); len(b.answered) > answeredKept {
			delete(b.tuples, b.answered[0])
			b.answered = b.answered[1:]
		}
	}
	return h, nil
}

func (b *bolt) obey(m *message) error {
	switch m.Command {
	case "emit":
		return b.emit(m)
	case "ack", "fail":
		h, err := b.recall(text(m.ID), true)
		if h == nil {
			return err
		}
		if m.Command == "ack" {
			b.out.Ack(h.tuple)
		} else {
			b.out.Fail(h.tuple, "the child process failed it")
		}
		h.answered.Store(true)
		b.worked.Store(true)
	case "":
		return breachf(`sent a message with no "command"`)
	}
	return nil // as in Storm, a bolt's other commands are ignored
}

func (b *bolt) emit(m *message) (err error) {
	output := runtime.Output{Stream: m.Stream, Task: m.Task}
	if output.Values, err = m.values(); err != nil {
		return err
	}
	for _, id := range m.anchors() {
		if h, err := b.recall(id, false); err != nil {
			return err
		} else if h != nil {
			output.Anchors = append(output.Anchors, h.tuple)
		}
	}
	tasks, err := b.out.Send(output)
	return b.emitted(m, tasks, err)
}
