package multilang

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/internal/values"
)

const (
	heartbeatInterval = time.Second
	// replayTime covers the pauses before a replay and before a restart.
	replayTime = 2 * time.Second
)

// Bolt returns a maker of bolts, each with a child of its own.
func Bolt(config Config) func() runtime.Bolt {
	lastDeath := new(atomic.Pointer[time.Time])
	return func() runtime.Bolt { return &bolt{child: child{Config: config}, lastDeath: lastDeath, heardAtTick: -1} }
}

// bolt keeps its child's [backlog] filled. The run goes on until that is empty, so all
// that the child does about a tuple in its own turn is recorded.
type bolt struct {
	child
	out         *runtime.Collector
	inputs      *inputs
	backlog     backlog
	hasAnswered atomic.Bool
	// lastDeath is that of any of the component's children in this worker.
	lastDeath *atomic.Pointer[time.Time]

	// waitsForIDs says that the child has asked for task ids. Only the reader of messages uses it.
	waitsForIDs bool

	// Only Execute uses these.
	heads          map[origin][]byte
	payload, frame []byte
	heardAtTick    int64
}

type origin struct {
	task   int
	stream string
}

const heartbeatHead = `{"comp":null,"stream":"__heartbeat","task":-1,"tuple":[]`

// appendID ends a tuple's frame.
func appendID(frame []byte, id int64) []byte {
	return append(strconv.AppendInt(append(frame, `,"id":"`...), id, 10), `"}`+frameEnd...)
}

func (b *bolt) Open(task *runtime.Task) error {
	b.out, b.inputs, b.heads = task.Collector(), newInputs(task.Timeout()), map[origin][]byte{}
	b.backlog.send = b.askAfter
	if died := b.lastDeath.Load(); died != nil {
		b.backlog.singleUntil = died.Add(cmp.Or(task.Timeout(), defaultPatience) + replayTime)
	}
	if err := b.open(task, b); err != nil {
		return err
	}
	b.beat()
	go func() {
		for {
			select {
			case <-time.After(heartbeatInterval):
				b.beat()
			case <-b.ended:
				return
			}
		}
	}()
	return nil
}

// beat sends a heartbeat to a child that owes nothing.
func (b *bolt) beat() {
	b.backlog.whenIdle(func() {
		if b.synced.Load() == b.asked.Load() {
			b.askAfter(nil)
		}
	})
}

func (b *bolt) askAfter(frames []byte) int64 {
	return b.ask(appendID(append(frames, heartbeatHead...), b.inputs.issue(heartbeatID, nil)))
}

// Execute waits for room after it has sent its tuple and not before, so that a
// child's death finds no tuple here that the child never had.
func (b *bolt) Execute(in *runtime.Tuple, _ *runtime.Collector) (err error) {
	if in.IsTick() && !b.takesTick() {
		return nil
	}
	if b.payload, err = values.Append(emptied(b.payload), in.Values()); err != nil {
		return err
	}
	h, kind := &handed{tuple: in, tick: in.IsTick(), at: time.Now()}, tupleID
	if h.tick {
		kind = tickID
	}
	b.frame = values.AppendChildJSON(append(emptied(b.frame), b.head(in)...), b.payload)
	b.frame = appendID(b.frame, b.inputs.issue(kind, h))
	b.out.BeginWork()
	if b.backlog.add(h, b.frame); !h.tick {
		return b.await(b.backlog.hasRoom)
	}
	b.advanceWithoutSyncs()
	return b.await(b.backlog.empty) // so that ticks do not pile up
}

// takesTick spares a child that may still be starting. Nothing waits for it then,
// since it could also be one that never syncs.
func (b *bolt) takesTick() bool {
	heard, before := b.heard.Load(), b.heardAtTick
	b.heardAtTick = heard
	return heard != before || b.synced.Load() > handshakeSyncs || b.hasAnswered.Load()
}

// head is a tuple's frame up to its values.
func (b *bolt) head(in *runtime.Tuple) []byte {
	from := origin{in.SourceTask(), in.Stream()}
	if b.heads[from] == nil {
		text, _ := json.Marshal(map[string]any{"comp": in.Source(), "stream": from.stream, "task": from.task}) // strings and numbers cannot fail
		b.heads[from] = append(text[:len(text)-1], `,"tuple":`...)
	}
	return b.heads[from]
}

func (b *bolt) advance() {
	now := time.Now()
	ended := b.backlog.finish(b.synced.Load(), now)
	for _, h := range ended {
		h.turnEnded = now
		b.out.EndWork()
	}
	if ended != nil {
		b.noteWork()
		nudge(b.progress)
	}
}

func (b *bolt) advanceWithoutSyncs() {
	if b.synced.Load() == handshakeSyncs {
		b.advance()
	}
}

func (b *bolt) leeway() time.Duration {
	if b.waitsForIDs {
		return 0
	}
	return b.backlog.leeway()
}

// noteDeath blames no tuple if the child had several at once, since any of them may
// be the cause. The next children get one at a time for as long as a replay can take
// to come, so a poisonous tuple then uses up its own attempts and no other's.
func (b *bolt) noteDeath() (blameless bool) {
	b.lastDeath.Store(new(time.Now()))
	return b.backlog.hasOverlapped()
}

func (b *bolt) debt() (unanswered, call string) {
	if b.backlog.owesAnswer() {
		return "a tuple and the heartbeat after it", "the handling of a tuple"
	}
	return "a heartbeat", "the answering of a heartbeat"
}

func (b *bolt) obey(m *message) error {
	switch m.Command {
	case "sync":
		if b.spareSyncs > 0 {
			b.spareSyncs--
		} else {
			b.countSync()
			b.advance()
		}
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
		b.out.StrayAnswer(fmt.Sprintf("the child process %sed %s", m.Command, stray))
	case h == nil:
	case m.Command == "ack":
		b.out.Ack(h.tuple)
		b.excusedAt = time.Time{}
	case m.Command == "reject":
		b.out.Reject(h.tuple, text(m.Msg))
		b.excusedAt = time.Time{}
	default:
		b.out.Fail(h.tuple, b.reasonToFail(h))
	}
	if h != nil {
		h.answered.Store(true)
		b.worked.Store(true)
		b.hasAnswered.Store(true)
		b.advanceWithoutSyncs()
	}
}

// reasonToFail lays an exception to the tuples that the child held then, and to
// one whose turn it was. The others were only queued behind that.
func (b *bolt) reasonToFail(h *handed) string {
	switch held := !h.turnEnded.IsZero() && h.turnEnded.Before(b.excusedAt); {
	case held:
		return b.excuse
	case h.at.Before(b.excusedAt) && !b.excuseUsed:
		b.excuseUsed = true
		return b.excuse
	}
	return "the child process failed it"
}

func (b *bolt) emit(m *message) (err error) {
	output := runtime.Output{Stream: m.Stream, Task: m.Task}
	if output.Values, err = m.values(); err != nil {
		return err
	}
	for _, id := range m.anchors() {
		if h, stray := b.inputs.recall(id, false); stray != "" {
			b.out.StrayAnchor("the child process anchored an emit to " + stray)
		} else if h != nil {
			output.Anchors = append(output.Anchors, h.tuple)
		}
	}
	b.waitsForIDs = b.waitsForIDs || m.wantsTaskIDs()
	tasks, err := b.out.Send(output)
	return b.emitted(m, tasks, err)
}
