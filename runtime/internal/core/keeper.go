package core

import (
	"math"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/tracing"
)

// keep settles roots by their answers and deadlines, until the task stops. It writes the
// spans of each batch of outcomes while the spout goes on emitting, and then makes them news.
func (c *SpoutCollector) keep() {
	w, s := c.task.core, c.task.slot
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	for {
		due := false
		select {
		case <-c.answers.wake:
		case <-alarm.C:
			due = w.layout.Timeout > 0
		case <-c.task.ctx.Done():
			return
		}
		w.pause.Pass()
		s.mu.Lock()
		if c.applyAnswers(); due {
			alarm.Reset(c.expire())
		}
		count := len(c.concluded)
		if count > 0 && c.listening {
			s.commitAndUnlock()
			w.recorder.Flush()
			s.mu.Lock()
		}
		if !c.revoked {
			c.publish(count)
		}
		s.commitAndUnlock()
	}
}

func (c *SpoutCollector) applyAnswers() {
	c.heard = c.answers.swap(c.heard)
	for i := range c.heard {
		c.apply(c.heard[i])
	}
}

func (c *SpoutCollector) apply(answer acker.Answer) {
	if answer.Kind == acker.Extend {
		c.roots.Renew(answer.Root, c.deadlineFrom(c.task.core.recorder.Now()))
		return
	}
	root := c.roots.Apply(answer)
	if root == nil {
		return
	}
	if answer.Kind == acker.Ack {
		c.task.core.countAck()
		m := c.settle(root, tracing.Acked)
		c.finishMessage(m)
		c.conclude(outcome{id: m.id})
		c.recycle(m)
		return
	}
	m := c.settle(root, tracing.Failed)
	if answer.Kind == acker.Fail {
		m.failures++
	}
	c.retry(m, backoff(m.attempts))
}

func (c *SpoutCollector) settle(root *acker.Root, how tracing.Outcome) *message {
	m := root.Message.(*message)
	c.task.slot.spans.Settle(c.task.ID(), m.root, how, root.Receipt)
	return m
}

// abandon settles every root at once, and replays it unless the task has stopped.
func (c *SpoutCollector) abandon() {
	c.applyAnswers()
	for root := c.roots.Expire(math.MaxInt64); root != nil; root = c.roots.Expire(math.MaxInt64) {
		if m := c.settle(root, tracing.Abandoned); !c.revoked {
			c.retry(m, 0)
		}
	}
}

// expire times out the roots that are due, and says when the next may be.
func (c *SpoutCollector) expire() (wait time.Duration) {
	now := c.task.core.recorder.Now()
	for root := c.roots.Expire(now); root != nil; root = c.roots.Expire(now) {
		// A message is owed one replay, however often an Acker returns its root.
		if m := c.settle(root, tracing.TimedOut); m.timedOutAt != now {
			m.timedOutAt = now
			c.retry(m, backoff(m.attempts))
		}
	}
	if deadline, waiting := c.roots.NextDeadline(); waiting {
		return time.Duration(deadline - now)
	}
	return c.task.core.layout.Timeout // no later root can be due sooner
}

func (c *SpoutCollector) deadlineFrom(now int64) int64 {
	return now + min(int64(c.task.core.layout.Timeout), math.MaxInt64-now)
}
