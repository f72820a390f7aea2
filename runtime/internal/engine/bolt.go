package engine

import (
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/values"
	"github.com/stormproof/stormproof/tracing"
)

// startBolt is called under lockAll.
func (w *Worker) startBolt(s *slot) {
	s.inbox = w.newInbox()
	first := w.newCollector(s)
	first.task.spawn(func() {
		for c := first; c != nil; {
			c.run()
			s.mu.Lock()
			c = c.successor
			s.mu.Unlock()
		}
	})
}

// run hands tuples to a new bolt until the task stops or restarts.
func (c *Collector) run() {
	code, opened := c.task.open()
	if !opened {
		return
	}
	defer c.task.close(code)
	var ticks <-chan time.Time
	if period := c.task.slot.component.Tick; period > 0 {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		ticks = ticker.C
	}
	for in := c.next(ticks); in != nil && c.task.worker.mayCall(); in = c.next(ticks) {
		err := c.execute(code, in)
		if in.IsTick() {
			tickIsDue(ticks) // one that fell due meanwhile would starve the tuples
		}
		switch {
		case err == nil || c.task.ctx.Err() != nil:
		case errors.Is(err, ErrStopped): // no error, but the bolt has not seen to in
			c.failFor(in, err)
		case c.task.worker.layout.OnError == layout.StopRun:
			c.task.abort(err)
		case c.task.worker.layout.OnError == layout.RestartTask:
			c.restart(in, err)
		default:
			c.task.Report(err)
			c.failFor(in, err)
		}
	}
}

func (c *Collector) execute(code Code, in *Tuple) (err error) {
	defer catch(&err)
	return code.Execute(in, c)
}

func tickIsDue(ticks <-chan time.Time) bool {
	select {
	case <-ticks:
		return true
	default:
		return false
	}
}

// next waits for the bolt's next tuple. It returns nil once the task has stopped.
func (c *Collector) next(ticks <-chan time.Time) *Tuple {
	s := c.task.slot
	for tickDue := ticks != nil && tickIsDue(ticks); ; {
		var in *Tuple
		c.task.worker.pause.Pass()
		s.mu.Lock()
		revoked, resumed := c.revoked, c.task.worker.resumed
		if running := !revoked && resumed == nil; running && tickDue {
			in = c.newTick()
		} else if running {
			in = c.transfer()
		}
		if c.executing = in != nil; c.executing {
			c.task.call = call{method: executeMethod}
		} else {
			c.task.call = call{}
			c.wakes.pay()
		}
		s.mu.Unlock()
		if in != nil || revoked {
			return in
		}
		select {
		case <-c.inbox.wake:
		case <-ticks:
			tickDue = true
		case <-resumed:
		case <-c.task.ctx.Done():
		}
	}
}

// transfer takes the oldest queued copy, if there is one, and records it.
func (c *Collector) transfer() *Tuple {
	a := c.inbox.take()
	if a == nil {
		return nil
	}
	w, s := c.task.worker, c.task.slot
	stream := w.layout.Streams[a.Stream]
	event := tracing.Transfer{Emit: a.Emit, Source: a.Source, Task: s.id, Local: a.Local, Digest: xxhash.Sum64(a.Payload)}
	if key := stream.SubscriptionOf(s.component).Key; key != nil {
		if w.config.RecordValues {
			c.text = values.AppendKey(c.text[:0], a.Payload, key)
		} else {
			c.text = values.AppendKeyHash(c.text[:0], a.Payload, key, c.keySalt)
		}
		event.Key = c.text
	}
	in := &Tuple{
		owner: c, stream: stream, source: a.Source, payload: a.Payload, transfer: w.recorder.Transfer(event),
		anchor: acker.Anchor{Edge: a.Edge, Trees: a.Trees},
	}
	a.Sender.Credit(&a.Copy)
	c.held.add(in, in.transfer.End)
	s.progress.Transferred++
	return in
}

// failFor fails in on the bolt's behalf.
func (c *Collector) failFor(in *Tuple, err error) {
	w, s := c.task.worker, c.task.slot
	s.mu.Lock()
	var trees []acker.Tree
	if !c.revoked {
		trees = c.forfeit(trees, in, w.recorder.Fail, err.Error())
	}
	s.mu.Unlock()
	w.tellTrees(trees, acker.Fail)
}

// restart fails culprit, if the error is known to be about one tuple, and then
// all that the bolt holds. It makes the collector for the next bolt.
func (c *Collector) restart(culprit *Tuple, err error) {
	w, s := c.task.worker, c.task.slot
	s.mu.Lock()
	var trees []acker.Tree
	if c.revoked {
		c.task.logError(err)
	} else {
		c.task.reportRestart(err)
		trees = c.forfeit(trees, culprit, w.recorder.Fail, err.Error())
		reason := "the task was restarted after " + err.Error()
		for held := c.held.oldestTracked(); held != nil; held = c.held.oldestTracked() {
			trees = c.forfeit(trees, held, w.recorder.FailForRestart, reason)
		}
		c.revoke()
		c.successor = w.newCollector(s)
	}
	s.mu.Unlock()
	w.tellTrees(trees, acker.Fail)
}

// forfeit fails a tuple unless it was answered, and appends the trees to be told.
func (c *Collector) forfeit(trees []acker.Tree, in *Tuple, record func(int, tracing.Span, string), reason string) []acker.Tree {
	if in == nil || in.IsTick() || in.state != unanswered {
		return trees
	}
	record(c.task.ID(), in.transfer, reason)
	in.state = forfeited
	c.held.remove(in)
	return append(trees, in.anchor.Trees...)
}
