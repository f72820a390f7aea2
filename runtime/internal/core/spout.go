package core

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/arena"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// A spout that has nothing to emit is asked again after a pause that doubles
// between these.
const (
	shortestRest = time.Millisecond
	longestRest  = 64 * time.Millisecond
)

// SpoutCollector is one spout's hold on its task, with the acker for its roots.
// The acker, the timeouts and the replays are off the spout's goroutine, so they
// go on even if Next never returns. runtime.SpoutCollector explains the methods.
type SpoutCollector struct {
	emitter
	positions
	policy     Policy
	active     context.Context // ends on a drain, or with the task
	deactivate context.CancelFunc
	wake       chan struct{} // for the spout's goroutine
	wakeReplay chan struct{}
	// wakeListener is nil unless outcomes are told beside Next.
	wakeListener chan struct{}
	closed       chan struct{} // once the spout is closed
	answers      queue[acker.Answer]
	untold       atomic.Int64  // outcomes that were taken from news, and are yet to be told
	gaveUp       sync.Once     // for the log
	pause        time.Duration // the last rest of the spout's goroutine, if Next has not emitted since

	// Guarded by the slot's lock.
	phase     spoutPhase
	exhausted bool
	// stirred says that the spout may have more than the present call of Next can know.
	stirred                    bool
	listening, telling, inFail bool
	// finishesTurns lets a call of Next that began before a drain go on emitting.
	finishesTurns bool
	burst         bool // was recorded
	// emitted says that the spout itself, not a replay, has emitted since Next was last called.
	emitted         bool
	lastEmit        int64
	heard           []acker.Answer // the last that were taken from answers
	concluded, news []outcome
	roots           Acker
	lastRoot        uint64        // counts up from a random id, so that no other spout's roots share them
	inFlight        int           // messages that have a root, or are owed one
	room            chan struct{} // closed when inFlight falls; nil if nobody waits
	owed            replayQueue
	failed          failures
	spare           []*message
	trees           arena.Arena[acker.Tree]
}

type spoutPhase uint8

const (
	working spoutPhase = iota // opening, or hearing outcomes
	inNext
	resting
)

// startSpout is called under the slot's lock. The new spout is not opened before
// predecessor, if there is one, has closed.
func (w *Core) startSpout(s *slot, predecessor *SpoutCollector) {
	c := &SpoutCollector{
		emitter: w.newEmitter(s),
		roots:   wrapped[Acker](acker.NewTable(), w.config.Parts.Acker),
		policy:  wrapped(Policy{MaxPending: w.layout.MaxPending, Replay: !s.component.OwnReplay}, w.config.Parts.Policy),
		wake:    make(chan struct{}, 1), wakeReplay: make(chan struct{}, 1), closed: make(chan struct{}),
		listening: true, lastRoot: rand.Uint64(),
	}
	if s.component.ConcurrentAcks {
		c.wakeListener = make(chan struct{}, 1)
	}
	earlier := s.kept
	c.committing, c.kept = make(chan struct{}, 1), make(chan struct{})
	s.kept = c.kept
	c.failed.uniqueIDs, c.loose.source = s.component.UniqueIDs, rand.Uint64()
	c.active, c.deactivate = context.WithCancel(c.task.ctx)
	if w.draining {
		c.deactivate()
	}
	c.answers.wake = make(chan struct{}, 1)
	s.answers.Store(&c.answers)
	s.spout, c.task.spout = c, c
	c.task.spawn(func() {
		defer close(c.closed)
		if predecessor != nil {
			<-predecessor.closed
			c.rest(longestRest)
		}
		if earlier != nil { // or its last commit would undo this life's first
			select {
			case <-earlier:
			case <-time.After(CloseTime):
			}
		}
		c.run()
	})
	w.tasks.Go(c.replay)
	w.tasks.Go(c.keep)
}

// FinishTurns is for a spout that cannot be told that an emit was refused, and
// whose Next always returns. A drain then waits for that.
func (c *SpoutCollector) FinishTurns() {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	c.finishesTurns = true
}

func (c *SpoutCollector) revoke() {
	c.revoked = true
	c.task.slot.answers.Store(nil)
	c.abandon()
	if c.task.slot.commit(); len(c.concluded) > 0 {
		c.task.core.recorder.Flush()
		c.publish(len(c.concluded))
	}
	c.task.cancel()
}

func (c *SpoutCollector) activity() control.Activity {
	switch {
	case c.inFlight > 0 || c.phase == working || c.phase == inNext && c.finishesTurns, c.telling || c.wakeListener != nil && len(c.news) > 0:
		return control.Busy
	case c.phase == resting && c.exhausted && len(c.news) == 0:
		return control.Exhausted
	case c.task.core.draining && (c.phase == inNext || len(c.news) == 0):
		return control.Drained
	}
	return control.Busy
}

// open also loads the checkpoint.
func (c *SpoutCollector) open() (code Code, opened bool) {
	t := c.task
	if t.slot.component.Durable {
		var err error
		if t.checkpoint, err = t.core.host.LoadCheckpoint(t.ID()); err != nil {
			t.abort(err)
			return code, false
		}
	}
	return t.open()
}

func (c *SpoutCollector) run() {
	if c.beginReading() != nil {
		close(c.kept)
		return
	}
	code, opened := c.open()
	if !opened {
		close(c.kept)
		return
	}
	defer c.task.close(code)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer c.task.cancel() // the helpers end with the task, also after a Goexit
	if helpers.Go(c.keepPositions); c.wakeListener != nil {
		helpers.Go(func() { c.listen(code) })
	}
	if c.task.slot.component.OwnReplay && code.Fail == nil {
		c.task.abort(errors.New("a spout with OwnReplay needs both Ack and Fail, to be an AckListener"))
		return
	}
	var news []outcome
	for {
		var phase spoutPhase
		switch phase, news = c.nextStep(code, news[:0]); phase {
		case resting:
			return
		case working:
			c.tell(code, news)
		default:
			c.callNext(code)
		}
	}
}

// nextStep waits until there are outcomes to tell or Next may be called. It
// returns resting once the task has stopped and all outcomes are told.
func (c *SpoutCollector) nextStep(code Code, spare []outcome) (spoutPhase, []outcome) {
	w, s := c.task.core, c.task.slot
	for {
		s.mu.Lock()
		if c.phase == inNext && !c.emitted && !c.exhausted {
			c.restBetweenCalls()
		} else if c.phase == inNext {
			c.pause = 0
		}
		c.listening = code.Ack != nil
		revoked, resumed := c.revoked, w.resumed
		switch {
		case len(c.news) > 0 && c.wakeListener == nil:
			c.phase, c.news, spare = working, spare, c.news
			c.task.call = call{method: ackMethod}
		case revoked || resumed != nil || w.draining || c.exhausted || w.atAckMark() || c.full():
			c.phase, c.task.call = resting, call{}
			s.commit()
		default:
			c.phase, c.task.call, c.stirred, c.emitted = inNext, call{method: nextMethod}, false, false
		}
		phase := c.phase
		s.mu.Unlock()
		if phase != resting || revoked {
			return phase, spare
		}
		select {
		case <-c.wake:
		case <-resumed:
		case <-c.task.ctx.Done():
		}
	}
}

// restBetweenCalls gives up the slot's lock meanwhile.
func (c *SpoutCollector) restBetweenCalls() {
	c.pause = min(max(2*c.pause, shortestRest), longestRest)
	c.task.slot.commitAndUnlock()
	c.rest(c.pause)
	c.task.slot.mu.Lock()
}

func (c *SpoutCollector) callNext(code Code) {
	w := c.task.core
	if w.config.Pace != nil {
		w.config.Pace()
	}
	if !w.mayCall() {
		return
	}
	err := guard(func() error { return code.Next(c.active, c) })
	if err == nil {
		return
	}
	switch _, panicked := errors.AsType[*panicError](err); {
	case panicked:
		c.handlePanic(err)
	case c.active.Err() != nil:
		// A spout that was interrupted may have skipped messages, so it has not run out.
	case errors.Is(err, ErrExhausted):
		c.setExhausted()
	default:
		c.task.abort(err)
	}
}

func (c *SpoutCollector) setExhausted() {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	c.exhausted = !c.stirred
}

func (c *SpoutCollector) rest(pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-c.wake:
	case <-c.active.Done():
	}
}

func (c *SpoutCollector) handlePanic(err error) {
	w := c.task.core
	if c.task.ctx.Err() != nil {
		c.task.logError(err)
		return
	}
	if w.layout.OnError == layout.StopRun {
		c.task.abort(err)
		return
	}
	if w.layout.OnError == layout.FailTuple {
		c.task.Report(err)
		return
	}
	c.restart(err)
}

func (c *SpoutCollector) restart(err error) {
	w, s := c.task.core, c.task.slot
	s.mu.Lock()
	defer s.commitAndUnlock()
	if c.revoked {
		c.task.logError(err)
		return
	}
	c.task.reportRestart(err)
	c.revoke()
	w.startSpout(s, c)
}
