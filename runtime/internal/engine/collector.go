package engine

import (
	"cmp"
	"errors"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/tracing"
)

// Collector is one bolt's hold on its task. runtime.Collector explains its methods.
type Collector struct {
	emitter
	inbox *inbox

	// Guarded by the slot's lock.
	successor *Collector // if the bolt was restarted
	executing bool
	held      holdings
	emits     uint64

	strayAnswers, strayAnchors int

	// Scratch for the emit in progress.
	parents []tracing.Span
	live    []*acker.Anchor
}

// newCollector is called under the slot's lock.
func (w *Worker) newCollector(s *slot) *Collector {
	c := &Collector{emitter: w.newEmitter(s), inbox: s.inbox, executing: true} // Open counts as work
	c.held.init(w.layout.Timeout)
	s.bolt, c.task.bolt = c, c
	return c
}

func (c *Collector) revoke() {
	c.revoked = true
	c.task.cancel()
}

func (c *Collector) idle(now int64) bool {
	return !c.executing && c.held.count(now) == 0 && c.inbox.empty()
}

// Emit sends a tuple. If chosen is not nil, it gets the targets.
func (c *Collector) Emit(anchors []*Tuple, o Output, chosen *[]int) error {
	out, err := c.prepare(o)
	if err == nil {
		err = c.lockRunning()
	}
	if err != nil {
		return c.refuse(err)
	}
	owed, err := c.emit(anchors, &out, chosen)
	c.task.slot.mu.Unlock()
	if err != nil {
		return c.refuse(err)
	}
	c.pay(owed)
	return nil
}

func (c *Collector) emit(anchors []*Tuple, out *outgoing, chosen *[]int) (debt, error) {
	trees, err := c.gather(anchors)
	if err != nil {
		return debt{}, err
	}
	edges, err := c.route(out, trees)
	if err != nil {
		return debt{}, err
	}
	emit := c.record(out, tracing.Emit{Anchors: c.parents})
	return c.dispatch(out, emit, acker.Join(c.live, edges), chosen), nil
}

// gather finds an emit's distinct anchors, and which are live. It returns the
// most trees that the tuple can be in.
func (c *Collector) gather(anchors []*Tuple) (trees int, err error) {
	clear(c.live)
	c.emits, c.parents, c.live = c.emits+1, c.parents[:0], c.live[:0]
	anyForfeited := false
	for _, in := range anchors {
		switch {
		case in == nil || in.IsTick():
		case in.owner != c:
			return 0, errors.New("an anchor was not handed to this bolt")
		case in.state == forfeited:
			anyForfeited = true
		case in.lastEmit != c.emits:
			in.lastEmit, c.parents = c.emits, append(c.parents, in.transfer)
			if in.state == unanswered {
				c.live, trees = append(c.live, &in.anchor), trees+len(in.anchor.Trees)
			}
		}
	}
	if anyForfeited && len(c.parents) == 0 {
		return 0, ErrStopped
	}
	return trees, nil
}

// Ack acks a tuple.
func (c *Collector) Ack(in *Tuple) { c.ack(in, "") }

// Reject acks a tuple, and records that it is set aside.
func (c *Collector) Reject(in *Tuple, reason string) { c.ack(in, orNoReason(reason)) }

func orNoReason(reason string) string { return cmp.Or(reason, "no reason was given") }

func (c *Collector) ack(in *Tuple, rejection string) {
	if !c.lockToAnswer(in) {
		return
	}
	w := c.task.worker
	var ack tracing.Span
	if rejection == "" {
		ack = w.recorder.Ack(c.task.ID(), in.transfer)
	} else {
		ack = w.recorder.Reject(c.task.ID(), in.transfer, rejection)
	}
	// Acks for other workers are queued under the lock, and those for this one after it.
	peers, anyHere := w.routes.Load().peers, false
	if in.state == unanswered {
		for i, tree := range in.anchor.Trees {
			if peer := peers[tree.Spout]; peer != nil {
				peer.Answer(in.anchor.Ack(i, ack.ID))
				c.wakes.owe(peer.Writer())
			} else {
				anyHere = true
			}
		}
		c.wakes.payUnless(c.moreToCome())
	}
	if c.unlockAnswered(in) && anyHere {
		// An answered tuple takes no more children, so its edges stand still.
		for i, tree := range in.anchor.Trees {
			if peers[tree.Spout] == nil {
				w.slots[tree.Spout].hear(in.anchor.Ack(i, ack.ID))
			}
		}
	}
}

// Fail fails a tuple.
func (c *Collector) Fail(in *Tuple, reason string) {
	if !c.lockToAnswer(in) {
		return
	}
	w := c.task.worker
	w.recorder.Fail(c.task.ID(), in.transfer, orNoReason(reason))
	if c.unlockAnswered(in) {
		w.tellTrees(in.anchor.Trees, acker.Fail)
	}
}

// ExtendTimeout restarts the timeout of an unanswered tuple's trees.
func (c *Collector) ExtendTimeout(in *Tuple) {
	if !c.lockToAnswer(in) {
		return
	}
	held := in.state == unanswered
	if held {
		c.held.remove(in)
		c.held.add(in, c.task.worker.recorder.Now())
	}
	if c.task.slot.mu.Unlock(); held {
		c.task.worker.tellTrees(in.anchor.Trees, acker.Extend)
	}
}

// lockToAnswer takes the slot's lock if an answer to in is to be recorded.
func (c *Collector) lockToAnswer(in *Tuple) bool {
	if in == nil || in.IsTick() {
		return false
	}
	if in.owner != c {
		c.task.log.Error().Msg("ignored an answer to a tuple that was not handed to this bolt")
		return false
	}
	c.task.worker.pause.Pass()
	c.task.slot.mu.Lock()
	if c.revoked || in.state == forfeited {
		c.task.slot.mu.Unlock()
		return false
	}
	return true
}

// unlockAnswered reports whether the answer just recorded was the tuple's first.
func (c *Collector) unlockAnswered(in *Tuple) (first bool) {
	first = in.state == unanswered
	in.state = answered
	c.held.remove(in)
	c.task.slot.mu.Unlock()
	return first
}
