package engine

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// receiver is the worker as its links see it.
type receiver struct{ *Worker }

func (w receiver) Copies(from *link.Session, copies []link.Copy) error {
	w.arrivals.RLock()
	defer w.arrivals.RUnlock()
	if w.stopped {
		return nil // they stay unconfirmed, so their sender drops them
	}
	var arrived wakes
	defer arrived.pay()
	for i := range copies {
		c := &copies[i]
		if !w.plausible(c) {
			return fmt.Errorf("a copy from task %d to task %d does not fit the topology", c.Source, c.Target)
		}
		if a, inbox := (Arrival{Copy: *c, Sender: from}), w.slots[c.Target].inbox; inbox != nil {
			inbox.entrance.Push(a)
			arrived.owe(inbox.wake)
		} else {
			w.drop(a, tracing.DropMoved)
		}
	}
	return nil
}

// plausible reports whether a copy can be handled without further checks.
func (w receiver) plausible(c *link.Copy) bool {
	if c.Stream >= len(w.layout.Streams) {
		return false
	}
	for _, tree := range c.Trees {
		if w.layout.ComponentOf(tree.Spout) == nil {
			return false
		}
	}
	stream := w.layout.Streams[c.Stream]
	count, err := values.Check(c.Payload)
	return err == nil && count == len(stream.Fields) && w.routes.Load() != nil &&
		w.layout.ComponentOf(c.Source) == stream.From && stream.SubscriptionOf(w.layout.ComponentOf(c.Target)) != nil
}

func (w receiver) Answers(answers []acker.Answer) {
	for len(answers) > 0 {
		run := 1
		for run < len(answers) && answers[run].Spout == answers[0].Spout {
			run++
		}
		if answers[0].Spout < len(w.slots) {
			w.slots[answers[0].Spout].hear(answers[:run]...)
		}
		answers = answers[run:]
	}
}

func (w receiver) Control(from string, encoded []byte) (err error) {
	var message control.Message
	if err := json.Unmarshal(encoded, &message); err != nil {
		return err
	}
	if message.End != nil {
		w.mesh.Peer(from).Dismiss()
	}
	w.steer(func(now time.Time) { err = w.machine.Receive(from, message, now) })
	return err
}

func (w receiver) Lost(copies []link.Copy) {
	reason := tracing.DropLink
	w.arrivals.RLock()
	if w.stopped {
		reason = tracing.DropStopped
	}
	w.arrivals.RUnlock()
	w.log.Warn().Int("copies", len(copies)).Str("reason", string(reason)).Msg("dropped unconfirmed copies")
	for _, c := range copies {
		w.recorder.Drop(c.Target, c.Emit, reason)
		w.tellTrees(c.Trees, acker.Drop)
	}
}

func (w receiver) Flush() { w.recorder.Flush() }

func (w receiver) Broken(peer string, err error) {
	w.arrivals.RLock()
	defer w.arrivals.RUnlock()
	if !w.stopped {
		w.log.Info().Str("peer", peer).Err(err).Msg("link down")
	}
}

// answer takes an answer to the task that waits for it. If that task has moved,
// its roots are abandoned and nobody minds. The caller holds no slot's lock.
func (w *Worker) answer(answer acker.Answer) {
	if peer := w.routes.Load().peers[answer.Spout]; peer != nil {
		peer.Answer(answer)
		nudge(peer.Writer())
	} else {
		w.slots[answer.Spout].hear(answer)
	}
}

func (w *Worker) tellTrees(trees []acker.Tree, kind acker.Kind) {
	for _, tree := range trees {
		w.answer(acker.Answer{Kind: kind, Spout: tree.Spout, Root: tree.Root})
	}
}
