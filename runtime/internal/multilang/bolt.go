package multilang

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

const heartbeatInterval = time.Second

// Bolt returns a maker of bolts, each with a child of its own.
func Bolt(config Config) func() runtime.Bolt {
	return func() runtime.Bolt { return &bolt{child: child{Config: config}} }
}

// bolt follows each tuple with a heartbeat, and waits for the sync. So no heartbeat
// ever stands behind a backlog, which is how Storm comes to kill a busy child, and
// all that the child does about a tuple in its own turn is recorded before the run
// can end. A child that works in the background answers the heartbeat at once.
type bolt struct {
	child
	out    *runtime.Collector
	inputs *inputs
	latest atomic.Pointer[handed]
}

type tupleMessage struct {
	ID     string  `json:"id"`
	Comp   *string `json:"comp"`
	Stream string  `json:"stream"`
	Task   int     `json:"task"`
}

// frame adds the values by hand, since encoding/json refuses a NaN.
func (m tupleMessage) frame(payload []byte) []byte {
	text, _ := json.Marshal(m) // strings and numbers cannot fail
	return append(values.AppendChildJSON(append(text[:len(text)-1], `,"tuple":`...), payload), "}\nend\n"...)
}

var noValues, _ = values.Append(nil, nil)

func (b *bolt) Open(task *runtime.Task) error {
	out, _ := (*core.Task)(task).Collectors() // a child may emit before its first input
	b.out, b.inputs = (*runtime.Collector)(out), newInputs(task.Timeout())
	if err := b.open(task, b); err != nil {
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
	return tupleMessage{ID: b.inputs.issue(heartbeatID, nil), Stream: "__heartbeat", Task: -1}.frame(noValues)
}

func (b *bolt) Execute(in *runtime.Tuple, _ *runtime.Collector) error {
	payload, err := values.Append(nil, in.Values())
	if err != nil {
		return err
	}
	h, kind := &handed{tuple: in, at: time.Now()}, tupleID
	if in.IsTick() {
		kind = tickID
	}
	b.latest.Store(h)
	defer b.latest.Store(nil)
	tuple := tupleMessage{ID: b.inputs.issue(kind, h), Comp: new(in.Source()), Stream: in.Stream(), Task: in.SourceTask()}
	number := b.ask(append(tuple.frame(payload), b.heartbeat()...))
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

func (b *bolt) debt() (unanswered, call string) {
	if h := b.latest.Load(); h != nil && !h.answered.Load() {
		return "a tuple and the heartbeat after it", "the handling of a tuple"
	}
	return "a heartbeat", "the answering of a heartbeat"
}

func (b *bolt) obey(m *message) error {
	switch m.Command {
	case "emit":
		return b.emit(m)
	case "ack", "fail", "reject":
		b.answer(m)
	case "":
		return breachf(`sent a message with no "command"`)
	}
	return nil // as in Storm, a bolt's other commands are ignored
}

func (b *bolt) answer(m *message) {
	h, stray := b.inputs.recall(text(m.ID), true)
	switch {
	case stray != "":
		(*core.Collector)(b.out).StrayAnswer(fmt.Sprintf("the child process %sed %s", m.Command, stray))
	case h == nil:
	case m.Command == "ack":
		b.out.Ack(h.tuple)
		b.excusedAt = time.Time{}
	case m.Command == "reject":
		b.out.Reject(h.tuple, text(m.Msg))
		b.excusedAt = time.Time{}
	case h.at.Before(b.excusedAt):
		b.out.Fail(h.tuple, b.excuse)
	default:
		b.out.Fail(h.tuple, "the child process failed it")
	}
	if h != nil {
		h.answered.Store(true)
		b.worked.Store(true)
	}
}

func (b *bolt) emit(m *message) (err error) {
	output := runtime.Output{Stream: m.Stream, Task: m.Task}
	if output.Values, err = m.values(); err != nil {
		return err
	}
	for _, id := range m.anchors() {
		if h, stray := b.inputs.recall(id, false); stray != "" {
			(*core.Collector)(b.out).StrayAnchor("the child process anchored an emit to " + stray)
		} else if h != nil {
			output.Anchors = append(output.Anchors, h.tuple)
		}
	}
	tasks, err := b.out.Send(output)
	return b.emitted(m, tasks, err)
}
