package core

import (
	"container/heap"
	"fmt"
	"time"
)

const (
	firstBackoff   = 10 * time.Millisecond
	longestBackoff = time.Second
	// weatherPoll is how often a timeout's cause is looked into, until it is known.
	weatherPoll = 25 * time.Millisecond
)

func backoff(attempts int) time.Duration {
	return min(firstBackoff<<min(attempts-1, 10), longestBackoff)
}

// replayQueue is a heap of the messages that are owed a replay, by due time.
type replayQueue []*message

func (q replayQueue) Len() int { return len(q) }
func (q replayQueue) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].root.End < q[j].root.End
}
func (q replayQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *replayQueue) Push(m any)   { *q = append(*q, m.(*message)) }

func (q *replayQueue) Pop() any {
	last := len(*q) - 1
	m := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return m
}

// retry decides what becomes of a message whose root settled but was not acked.
func (c *SpoutCollector) retry(m *message, delay time.Duration) {
	switch {
	case c.endIfSpent(m):
	case c.replays(m), m.timedOutAt != 0 && c.task.slot.component.DeadLetters != nil: // whether a timeout counts is known only later
		c.owe(m, delay)
	default:
		c.handBack(m)
	}
}

// replays reports whether a message is the engine's to send again, as every dead letter is.
func (c *SpoutCollector) replays(m *message) bool {
	return c.policy.Replay || m.out.stream == c.task.slot.component.DeadLetters
}

// handBack leaves the replay to the spout.
func (c *SpoutCollector) handBack(m *message) {
	failed, forgotten := c.failed.add(m, c.inFlight)
	c.holdFor(forgotten)
	if c.leaveUnfinished(m); c.task.slot.component.DeadLetters == nil {
		m.out = outgoing{}
	}
	c.conclude(outcome{failed: failed})
}

func (c *SpoutCollector) owe(m *message, delay time.Duration) {
	m.due = c.task.core.recorder.Now() + int64(delay)
	heap.Push(&c.owed, m)
	nudge(c.wakeReplay)
}

// endIfSpent sets aside or gives up a message that has used up max_attempts.
func (c *SpoutCollector) endIfSpent(m *message) bool {
	limit := c.task.core.layout.MaxAttempts
	switch {
	case limit == 0 || m.failures < limit:
		return false
	case c.sendDeadLetter(m):
	case !c.replays(m):
		return false
	default:
		c.giveUp(m, fmt.Sprintf("it failed or timed out on max_attempts (%d) attempts", limit))
		c.conclude(outcome{failed: &failure{identity: identity{id: m.id}}})
	}
	return true
}

// sendDeadLetter gives a message in flight a new life on that stream, if there is one and it has not had it.
func (c *SpoutCollector) sendDeadLetter(m *message) bool {
	dead := c.task.slot.component.DeadLetters
	if dead == nil || m.out.stream == dead {
		return false
	}
	m.out.stream, m.out.direct, m.failures, m.timedOutAt = dead, 0, 0, 0
	c.owe(m, 0)
	return true
}

func (c *SpoutCollector) giveUp(m *message, reason string) {
	c.task.slot.spans.GiveUp(c.task.ID(), m.root, reason)
	c.leaveUnfinished(m)
	c.holdFor(m)
	c.gaveUp.Do(func() {
		c.task.log.Warn().Str("message_id", m.id).Str("reason", reason).Msg("gave up a message; the spans name any others")
	})
}

// GiveUp closes a failed message of a spout that does its own replays.
func (c *SpoutCollector) GiveUp(id, reason string) {
	c.task.slot.mu.Lock()
	defer c.task.slot.mu.Unlock()
	meant := c.failed.lastHeard(id)
	if meant == nil || c.revoked {
		return
	}
	if m := c.failed.take(meant); c.sendDeadLetter(m) {
		c.openMessage(m)
		c.inFlight++
	} else {
		c.giveUp(m, orNoReason(reason))
		c.task.slot.commit()
		c.task.core.recorder.Flush()
	}
}

// replay emits owed messages as they fall due, until the task stops.
func (c *SpoutCollector) replay() {
	for c.lockRunning() == nil {
		var alarm <-chan time.Time
		waiting := len(c.owed) == 0
		if !waiting {
			if wait := time.Duration(c.owed[0].due - c.task.core.recorder.Now()); wait > 0 {
				waiting, alarm = true, time.After(wait)
			} else {
				c.replayOne(heap.Pop(&c.owed).(*message))
			}
		}
		if waiting {
			c.task.slot.commitAndUnlock()
			select {
			case <-alarm:
			case <-c.wakeReplay:
			case <-c.task.ctx.Done():
			}
		} else {
			_ = c.unlockAndPay(nil) // it returns the error that it is given
		}
	}
}

func (c *SpoutCollector) replayOne(m *message) {
	if m.timedOutAt != 0 && c.task.core.layout.MaxAttempts > 0 {
		// A timeout counts against the message only if every worker was in touch throughout.
		now := c.task.core.recorder.Now()
		switch calm, known := c.task.core.host.Calm(time.Duration(now-m.root.End), time.Duration(now-m.timedOutAt)); {
		case !known:
			c.owe(m, weatherPoll)
			return
		case calm:
			m.failures++
		}
		if m.timedOutAt = 0; c.endIfSpent(m) {
			return
		}
	}
	if !c.replays(m) {
		c.handBack(m)
		return
	}
	edges, err := c.route(&m.out, 1)
	if err != nil { // only a custom grouping can change its mind
		c.task.report(fmt.Errorf("cannot replay message %q: %w", m.id, err))
		m.failures++
		c.retry(m, backoff(m.failures))
		return
	}
	c.attempt(m, edges, nil)
}
