package core

import (
	"errors"
	"fmt"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/arena"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// A step is one call of Execute in a bolt with keyed state. Its changes, emits and answers are kept
// or undone as one, and the emits and answers wait until the changes are stored.

var (
	errOutsideStep = errors.New("a bolt with keyed state may emit, answer and change that state only within Execute")
	errUnacked     = errors.New("a call of Execute changed the keyed state and acked nothing, so a replay would change it again; change it in the call that acks")
)

// keeping is what a Collector has if its bolt has keyed state.
type keeping struct {
	// state belongs to the bolt's goroutine.
	state *keyed.State
	storing

	// Guarded by the slot's lock.
	inStep  bool
	step    []effect
	anchors arena.Arena[*Tuple]
}

// effect is an emit or an answer that is held back.
type effect struct {
	kind effectKind
	// tuples are an emit's anchors, or the one that is answered.
	tuples []*Tuple
	out    outgoing
	// namer is the anchor that gave an emit its lineage, or nil.
	namer  *Tuple
	reason string // of a fail or a rejection
}

type effectKind uint8

const (
	anEmit effectKind = iota
	anAck
	aFail
)

// Table returns one of the task's keyed state. change says that it is about to be changed.
func (t *Task) Table(name string, change bool) (*keyed.Table, error) {
	switch c := t.bolt; {
	case c == nil || c.keeping == nil:
		return nil, fmt.Errorf("%s has no keyed state; that needs a bolt with KeyedState", t.Component())
	case change && !c.inStep:
		return nil, errOutsideStep
	default:
		return c.state.Table(name), nil
	}
}

func (c *Collector) hold(e effect, tuples ...*Tuple) {
	e.tuples = c.anchors.Take(len(tuples), 64)[:0]
	for _, in := range tuples {
		if in != nil && !in.IsTick() {
			e.tuples = append(e.tuples, in)
		}
	}
	c.step = append(c.step, e)
}

func (c *Collector) holdEmit(anchors []*Tuple, out *outgoing) error {
	if !c.inStep {
		return errOutsideStep
	}
	if err := checkSize(out, len(anchors)); err != nil {
		return err
	}
	e := effect{kind: anEmit, out: *out}
	if out.lineage != nil {
		e.namer = c.firstLive
	}
	c.hold(e, anchors...)
	return nil
}

// holdAnswer gives up the slot's lock.
func (c *Collector) holdAnswer(kind effectKind, in *Tuple, reason string) {
	inStep := c.inStep
	if inStep {
		c.hold(effect{kind: kind, reason: reason}, in)
	}
	if c.task.slot.mu.Unlock(); !inStep {
		c.task.abort(errOutsideStep)
	}
}

// executeOnce hands the bolt a tuple unless the state has it already.
func (c *Collector) executeOnce(code Code, in *Tuple) (err error) {
	s, outcome, memo := c.task.slot, tracing.Applied, ""
	if !in.IsTick() {
		outcome, memo = c.state.Recall(in.trail.lineage)
	}
	if outcome == tracing.Applied {
		s.mu.Lock()
		c.inStep = true
		s.mu.Unlock()
		err = c.execute(code, in)
	}
	s.mu.Lock()
	wasDue := c.open.due
	if outcome == tracing.Applied {
		err = c.endStep(in, err)
	} else if !c.revoked {
		s.spans.Apply(s.id, in.transfer, outcome)
		if outcome == tracing.Inherited {
			record, met := c.state.Meet(c.open.record, in.trail.lineage, in.trail.digest)
			c.open.record, c.open.due, c.open.match = record, wasDue || met, c.state.Match()
		}
		err = c.sendAgain(memo, in, outcome == tracing.Inherited)
	}
	full, ticked := c.open.full(), in.IsTick() && c.open.due && !wasDue
	s.mu.Unlock()
	if c.state.Bloated() {
		c.replaceLog(c.state.Snapshot())
	}
	if nudge(c.wakeStorer); ticked { // or ticks that are faster than the store would keep the run from ending
		c.awaitStorer(c.allReleased)
	} else if full {
		c.awaitStorer(func() bool { return !c.open.full() })
	}
	return err
}

// endStep is called under the slot's lock, with the error of Execute.
func (c *Collector) endStep(in *Tuple, err error) error {
	defer func() {
		clear(c.step)
		c.inStep, c.step = false, c.step[:0]
	}()
	acks, spoiled := c.judgeStep()
	if err == nil && spoiled == "" && acks == 0 && c.state.Changed() && !in.IsTick() {
		err = errUnacked
	}
	if err != nil || spoiled != "" || c.revoked {
		c.undoStep(in, err, spoiled)
		return err
	}
	c.keepStep()
	return nil
}

// judgeStep counts the step's acks, and says why it cannot be kept, if so.
func (c *Collector) judgeStep() (acks int, spoiled string) {
	var seen map[[3]uint64]*Tuple // unless the step is too short to ack two attempts at one tuple
	for i := range c.step {
		switch e := &c.step[i]; {
		case e.kind == aFail:
			return acks, "the call also failed a tuple"
		case e.kind == anAck && e.tuples[0].state == forfeited:
			return acks, "the call acked a tuple that had been failed"
		case e.kind == anEmit || e.tuples[0].trail.answered:
		default:
			in := e.tuples[0]
			l := in.trail.lineage
			if acks++; l == nil || in == c.latest && acks == 1 && i == len(c.step)-1 {
				continue
			}
			if seen == nil {
				seen = map[[3]uint64]*Tuple{}
			}
			identity := l.Identity()
			if outcome, _ := c.state.Recall(l); outcome != tracing.Applied || seen[identity] != nil && seen[identity] != in {
				return acks, "the call acked a tuple that the state has from another attempt"
			}
			seen[identity] = in
		}
	}
	return acks, ""
}

// undoStep keeps only the bolt's own fails. Whatever else it acked, or anchored to, must come again.
func (c *Collector) undoStep(in *Tuple, err error, why string) {
	if c.state.Undo(); c.revoked {
		return
	}
	if err != nil {
		why = "the call ended with an error"
	}
	for _, e := range c.step {
		if e.kind == aFail {
			e.tuples[0].trail.answered = true
			c.open.effects = append(c.open.effects, e)
		}
	}
	for _, e := range c.step {
		for _, other := range e.tuples {
			if !other.trail.answered && (other != in || err == nil) { // the error fails in
				c.forfeit(other, c.task.slot.spans.Fail, "the changes to the keyed state were undone, as "+why, acker.Drop)
			}
		}
	}
}

func (c *Collector) keepStep() {
	s, open := c.task.slot, &c.open
	open.due = open.due || c.state.Changed() || len(c.step) > 0
	open.record, open.digest = c.state.Keep(open.record), c.state.Digest()
	for i := range c.step {
		if e := &c.step[i]; e.kind == anEmit {
			c.noteOutput(e)
		} else if in := e.tuples[0]; !in.trail.answered {
			in.trail.answered = true
			s.spans.Apply(s.id, in.transfer, tracing.Applied)
			if e.reason != "" {
				in.trail.memo = keyed.AppendRejection(in.trail.memo, e.reason)
			}
			open.record = c.state.Remember(open.record, in.trail.lineage, in.trail.digest, string(in.trail.memo))
		}
	}
	open.effects, open.match = append(open.effects, c.step...), c.state.Match()
}

// noteOutput keeps an emit for the replays of its anchors, or else for the task's next life.
func (c *Collector) noteOutput(e *effect) {
	if len(e.out.stream.Subscriptions) == 0 {
		return
	}
	output := keyed.Output{Stream: e.out.stream.Name, Task: e.out.direct, Payload: e.out.payload, Lineage: e.out.lineage}
	tracked := false
	c.emits++
	for _, in := range e.tuples {
		if tracked = tracked || len(in.anchor.Trees) > 0; in.trail.lineage != nil && in.lastEmit != c.emits {
			output.Borrowed = e.namer != nil && e.namer != in
			in.lastEmit, in.trail.memo = c.emits, keyed.AppendOutput(in.trail.memo, output)
		}
	}
	if output.Borrowed = false; !tracked {
		c.open.outbox = keyed.AppendOutput(c.open.outbox, output)
	}
}

// sendAgain queues a memo's outputs and then the ack of in, or with nil those of an outbox.
func (c *Collector) sendAgain(memo string, in *Tuple, inherited bool) error {
	outputs, rejection, err := keyed.ReadMemo(memo)
	var anchors []*Tuple
	if in != nil {
		anchors = append(c.anchors.Take(1, 64)[:0], in)
	}
	effects := c.open.effects
	for _, o := range outputs {
		if inherited && o.Borrowed { // its namer is finished or awaited, and no span of this run would show the two to be one
			continue
		}
		stream := c.task.slot.component.Output(o.Stream)
		if count, bad := values.Check(o.Payload); bad != nil || stream == nil || count != len(stream.Fields) {
			return fmt.Errorf("the keyed state has an output that does not fit stream %q as it is declared now", o.Stream)
		}
		out := outgoing{stream: stream, payload: o.Payload, direct: o.Task, lineage: o.Lineage}
		effects = append(effects, effect{kind: anEmit, tuples: anchors, out: out})
	}
	if err != nil {
		return err
	}
	if c.open.effects = effects; in != nil {
		in.trail.answered, c.open.effects = true, append(effects, effect{kind: anAck, tuples: anchors, reason: rejection})
	}
	return nil
}

// trail is what a tuple has that may reach keyed state, or is handed to it. The slot's lock guards it.
type trail struct {
	lineage *cargo.Lineage // or nil
	digest  uint64         // of its values
	// emits counts those anchored to it that may reach keyed state.
	emits uint64
	// In a bolt with keyed state, memo has its outputs so far, and answered says that its answer is on its way.
	memo     []byte
	answered bool
}
