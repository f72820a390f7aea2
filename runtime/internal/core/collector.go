package core

import (
	"cmp"
	"errors"
	"sync"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/arena"
	"github.com/stormproof/stormproof/tracing"
)

// Collector is one bolt's hold on its task. runtime.Collector explains its methods.
type Collector struct {
	emitter
	inbox *inbox
	// keeping is nil unless the bolt has keyed state.
	*keeping
	// decoding is held while one of its tuples is decoded.
	decoding sync.Mutex

	// Guarded by the slot's lock.
	successor *Collector // if the bolt was restarted
	executing bool
	// latest is the tuple of the present or last call of Execute, until it joins held.
	latest *Tuple
	held   holdings
	emits  uint64
	tuples arena.Arena[Tuple]
	trails arena.Arena[trail]

	strayAnswers, strayAnchors int
	unfinished                 int // see BeginWork

	// Scratch for the emit or transfer in progress.
	live      []*acker.Anchor
	firstLive *Tuple
	key       []byte
}

// newCollector is called under the slot's lock.
func (w *Core) newCollector(s *slot) *Collector {
	c := &Collector{emitter: w.newEmitter(s), inbox: s.inbox, executing: true} // Open counts as work
	if c.held.init(w.layout.Timeout); s.component.KeyedState {
		c.keeping = &keeping{storing: storing{wakeStorer: make(chan struct{}, 1), progressed: make(chan struct{}, 1)}}
	}
	s.bolt, c.task.bolt = c, c
	return c
}

func (c *Collector) revoke() {
	c.revoked = true
	c.task.cancel()
}

func (c *Collector) idle(now int64) bool {
	return !c.executing && c.unfinished == 0 && c.holds(now) == 0 && c.inbox.backlog() == 0 && c.inbox.empty() &&
		(c.keeping == nil || c.allReleased())
}

// holdLatest spares a tuple that is answered within its Execute a place in held.
func (c *Collector) holdLatest() {
	if in := c.latest; in != nil && in.state == unanswered && in.holding == nil {
		c.held.add(in, in.transfer.End)
	}
	c.latest = nil
}

func (c *Collector) holds(now int64) int {
	c.holdLatest()
	return c.held.count(now)
}

// Emit sends a tuple. If chosen is not nil, it gets the targets.
func (c *Collector) Emit(anchors []*Tuple, o Output, chosen *[]int) error {
	if err := c.lockRunning(); err != nil {
		return err
	}
	return c.unlockAndPay(c.emit(anchors, o, chosen))
}

func (c *Collector) emit(anchors []*Tuple, o Output, chosen *[]int) error {
	out, err := c.prepare(o)
	if err != nil {
		return err
	}
	trees, err := c.gather(anchors)
	if err != nil {
		return err
	}
	// A replay does not repeat a join, unless keyed state has remembered it.
	if out.stream.FeedsState && (len(c.event.Anchors) == 1 || c.keeping != nil) && len(c.live) > 0 {
		out.lineage = c.nextLineage(c.firstLive)
	}
	if c.keeping != nil {
		return c.holdEmit(anchors, &out)
	}
	return c.send(&out, trees, chosen)
}

// send follows gather.
func (c *Collector) send(out *outgoing, trees int, chosen *[]int) error {
	edges, err := c.route(out, trees)
	if err != nil {
		return err
	}
	emit := c.record(out)
	c.dispatch(out, emit, acker.Join(c.live, edges), chosen)
	c.task.slot.commitUnless(c.moreToCome(), emit.End)
	return nil
}

// moreToCome is called under the slot's lock.
func (c *Collector) moreToCome() bool { return c.executing || c.keeping != nil && c.inHand }

// gather finds an emit's distinct anchors, and which are live. It returns the
// most trees that the tuple can be in.
func (c *Collector) gather(anchors []*Tuple) (trees int, err error) {
	clear(c.live)
	c.emits, c.event.Anchors, c.live = c.emits+1, c.event.Anchors[:0], c.live[:0]
	anyForfeited := false
	for _, in := range anchors {
		switch {
		case in == nil || in.IsTick():
		case in.owner != c:
			return 0, errors.New("an anchor was not handed to this bolt")
		case in.state == forfeited:
			anyForfeited = true
		case in.lastEmit != c.emits:
			in.lastEmit, c.event.Anchors = c.emits, append(c.event.Anchors, in.transfer)
			if in.state == unanswered {
				if len(c.live) == 0 {
					c.firstLive = in
				}
				c.live, trees = append(c.live, &in.anchor), trees+len(in.anchor.Trees)
			}
		}
	}
	if anyForfeited && len(c.event.Anchors) == 0 {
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
	switch {
	case !c.lockToAnswer(in):
	case c.keeping != nil:
		c.holdAnswer(anAck, in, rejection)
	default:
		c.recordAck(in, rejection)
		c.task.slot.mu.Unlock()
	}
}

func (c *Collector) recordAck(in *Tuple, rejection string) {
	s := c.task.slot
	var ack tracing.Span
	if rejection == "" {
		ack = s.spans.Ack(s.id, in.transfer)
	} else {
		ack = s.spans.Reject(s.id, in.transfer, rejection)
	}
	if c.noteAnswer(in) {
		for i := range in.anchor.Trees {
			s.addAnswer(in.anchor.Ack(i, ack.ID))
		}
	}
	s.commitUnless(c.moreToCome(), ack.End)
}

// Fail fails a tuple.
func (c *Collector) Fail(in *Tuple, reason string) {
	switch {
	case !c.lockToAnswer(in):
	case c.keeping != nil:
		c.holdAnswer(aFail, in, orNoReason(reason))
	default:
		c.recordFail(in, orNoReason(reason))
		c.task.slot.commitAndUnlock()
	}
}

func (c *Collector) recordFail(in *Tuple, reason string) {
	s := c.task.slot
	if s.spans.Fail(s.id, in.transfer, reason); c.noteAnswer(in) {
		s.tellTrees(in.anchor.Trees, acker.Fail)
	}
}

// ExtendTimeout restarts the timeout of an unanswered tuple's trees.
func (c *Collector) ExtendTimeout(in *Tuple) {
	if !c.lockToAnswer(in) {
		return
	}
	defer c.task.slot.commitAndUnlock()
	if in.state == unanswered {
		c.held.remove(in)
		c.held.add(in, c.task.core.recorder.Now())
		c.task.slot.tellTrees(in.anchor.Trees, acker.Extend)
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
	c.task.core.pause.Pass()
	c.task.slot.mu.Lock()
	if c.revoked || in.state == forfeited && c.keeping == nil { // a step must not be kept without its ack
		c.task.slot.mu.Unlock()
		return false
	}
	return true
}

// noteAnswer reports whether the answer just recorded was the tuple's first.
func (c *Collector) noteAnswer(in *Tuple) (first bool) {
	first = in.state == unanswered
	in.state = answered
	if c.unfinished > 0 { // an answer is progress
		c.task.call.lasted = 0
	}
	c.held.remove(in)
	return first
}
