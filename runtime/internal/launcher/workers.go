package launcher

import (
	"fmt"
	"slices"
)

// mostStarting workers join at once. More would all call on the same seed, and
// starve it of the CPU to answer them.
const mostStarting = 8

func (l *launch) alive() []*child {
	return slices.DeleteFunc(slices.Clone(l.children), func(c *child) bool { return c.exited })
}

// start starts a worker, which joins through those that are running.
func (l *launch) start(name string) {
	l.waiting = append(l.waiting, name)
	l.startWaiting()
}

func (l *launch) startWaiting() {
	for len(l.waiting) > 0 && l.end == nil {
		var seeds []string
		starting := 0
		for _, c := range l.alive() {
			switch {
			case c.killed:
			case !c.joined():
				starting++
			case c.outOfReach():
				seeds = append(seeds, c.last.Addr)
			default:
				seeds = slices.Insert(seeds, 0, c.last.Addr)
			}
		}
		if len(seeds) == 0 && len(l.alive()) > 0 {
			return // two founders would never meet
		}
		if starting >= mostStarting {
			return
		}
		name := l.waiting[0]
		l.waiting = l.waiting[1:]
		if err := l.spawn(name, seeds); err != nil {
			l.fail(err)
		}
	}
}

// introduce tells every worker where these are, and that the run has begun. The
// only one that knows so far may be about to die.
func (l *launch) introduce(children ...*child) {
	for _, listener := range l.alive() {
		var addrs []string
		for _, c := range children {
			if c != listener && c.joined() {
				addrs = append(addrs, c.last.Addr)
			}
		}
		listener.send(order{Begun: true, Seek: addrs})
	}
}

func (l *launch) bury(c *child) {
	c.exited = true
	close(c.orders)
	died := c.last.End == nil
	if died {
		l.evidence.reap(c)
		if !l.over() {
			l.seenEnd = nil // a leaver that drained alone was not the last after all
		}
	}
	switch {
	case !l.assigned && l.end == nil: // the others would wait for it for ever
		l.fail(fmt.Errorf("worker %s ended before the run began: %s", c.name, c.cmd.ProcessState))
	case c.restart:
		l.start(c.name)
	case c.killed:
	case died && l.failure == nil && (c.joined() || l.assigned):
		l.display.say("Worker %s died: %s", c.name, c.cmd.ProcessState)
	case l.end == nil:
		l.display.say("Worker %s left.", c.name)
	}
}
