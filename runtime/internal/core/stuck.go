package core

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
)

// stuckAfter is how long a call must have lasted to be named when the run aborts.
const stuckAfter = time.Second

// longestTick is the most that counts of the time between two ticks. More is a pause of the worker.
const longestTick = 300 * time.Millisecond

// call is the method of its code that a task is in. Tasks only note which, and
// the worker's ticks time it, so that no tuple pays for a reading of the clock.
type call struct {
	method method
	// untold is SpoutCollector.untold at the last tick.
	untold int64
	lasted time.Duration
}

type method uint8

const (
	noMethod method = iota
	openMethod
	executeMethod
	nextMethod
	ackMethod
	failMethod
)

var methodNames = [...]string{openMethod: "Open", executeMethod: "Execute", nextMethod: "Next", ackMethod: "Ack", failMethod: "Fail"}

// NameCalls is for code that passes its calls on, and knows better what it waits
// for. name runs under the slot's lock.
func (t *Task) NameCalls(name func() string) {
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	t.nameCall = name
}

func (t *Task) enter(m method) {
	t.slot.mu.Lock()
	defer t.slot.mu.Unlock()
	t.call = call{method: m}
}

// timeCalls is called under lockAll. It leaves out the time that is no fault of
// a task: its waits for others, and the worker's pauses.
func (w *Core) timeCalls() {
	now := w.recorder.Now()
	passed := min(time.Duration(now-w.callsTimed), longestTick)
	w.callsTimed = now
	for _, s := range w.slots {
		t := s.task()
		switch {
		case t == nil || t.waiting.Load() > 0 || w.resumed != nil:
		case t.spout != nil && t.spout.untold.Load() != t.call.untold:
			t.call.untold, t.call.lasted = t.spout.untold.Load(), 0
		default:
			t.call.lasted += passed
		}
	}
}

// stuck says where the task is stuck, or is empty. The caller holds the slot's lock.
func (t *Task) stuck() string {
	if t == nil || t.call.method == noMethod || t.call.lasted < stuckAfter {
		return ""
	}
	name := methodNames[t.call.method]
	if t.nameCall != nil {
		name = t.nameCall()
	}
	words := fmt.Sprintf("stuck in %s for %s", name, t.call.lasted.Round(100*time.Millisecond))
	if c := t.spout; c != nil {
		if unheard := len(c.news) + int(c.untold.Load()); unheard > 0 && t.call.method != openMethod {
			return words + ", with " + plain.Count(unheard, "outcome") + " that it has not heard"
		} else if t.call.method == nextMethod && !c.finishesTurns && !t.core.draining {
			return "" // it may wait for its source
		}
	}
	return words
}

// reportStuck is called under lockAll, as the run aborts.
func (w *Core) reportStuck() {
	for _, s := range w.slots {
		if words := s.task().stuck(); words != "" {
			s.task().report(errors.New(words))
		}
	}
}

// Stuck names the tasks that are stuck, and where.
func (w *Core) Stuck() string {
	const mostNamed = 3
	defer w.lockAll()()
	var tasks []string
	for _, s := range w.slots {
		if words := s.task().stuck(); words != "" {
			tasks = append(tasks, s.task().title()+" was "+words)
		}
	}
	if more := len(tasks) - mostNamed; more > 0 {
		tasks = append(tasks[:mostNamed], plain.Count(more, "more task")+" too")
	}
	return strings.Join(tasks, "; ")
}
