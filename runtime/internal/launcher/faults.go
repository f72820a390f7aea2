package launcher

import (
	"cmp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/fault"
)

// startingPoll is how soon a fault is tried again whose victim is about to start.
const startingPoll = 5 * time.Millisecond

// step is a fault's beginning or, with a victim, its end.
type step struct {
	fault.Fault
	due    time.Duration
	victim *child
}

// injector works through a launch's faults.
type injector struct {
	steps []step // by due time
	began time.Time
	alarm <-chan time.Time
}

func (l *launch) beginFaults() {
	l.faults.began = time.Now()
	for _, f := range l.Faults {
		l.faults.steps = append(l.faults.steps, step{Fault: f, due: f.At})
	}
	l.injectDue()
}

func (l *launch) injectDue() {
	in := &l.faults
	for in.alarm = nil; len(in.steps) > 0 && l.end == nil; {
		next := in.steps[0]
		wait := next.due - time.Since(in.began)
		if wait <= 0 && next.victim == nil && l.aboutToStart(next.Worker) {
			wait = startingPoll
		}
		if wait > 0 {
			in.alarm = time.After(wait)
			return
		}
		if in.steps = in.steps[1:]; next.victim != nil {
			next.victim.afflict(next.Kind, -1)
		} else {
			l.inject(next.Fault)
		}
	}
}

func (l *launch) aboutToStart(name string) bool {
	c := l.running(name)
	return slices.Contains(l.waiting, name) || c != nil && (c.restart || !c.joined())
}

// running returns the live process of a worker, or nil.
func (l *launch) running(name string) *child {
	for _, c := range l.alive() {
		if c.name == name {
			return c
		}
	}
	return nil
}

func (l *launch) inject(f fault.Fault) {
	victim := l.running(f.Worker)
	if victim == nil && !f.Starts() {
		l.display.say("Not injected, as %s is gone: %s", f.Worker, f)
		return
	}
	l.display.say("Injecting %s", f)
	process := ""
	if victim != nil {
		process = victim.process
	}
	l.evidence.recorder.FaultAt(process, f.String())
	l.evidence.recorder.Flush()
	switch {
	case victim == nil:
		l.start(f.Worker)
	case f.Crashes():
		victim.killed, victim.restart = true, f.Kind == fault.Restart
		victim.signal(syscall.SIGKILL)
	case f.Kind == fault.Leave:
		victim.signal(syscall.SIGTERM)
	case f.Kind == fault.Break:
		victim.send(order{Break: true})
	default:
		victim.afflict(f.Kind, +1)
		due := max(time.Since(l.faults.began)+f.For, f.For) // even if the sum overflows
		l.faults.steps = append(l.faults.steps, step{Fault: f, due: due, victim: victim})
		slices.SortStableFunc(l.faults.steps, func(a, b step) int { return cmp.Compare(a.due, b.due) })
	}
}

// afflict begins or ends a fault that lasts. Those of one kind may overlap.
func (c *child) afflict(kind string, change int) {
	c.afflictions[kind] += change
	switch {
	case kind != fault.Pause:
		c.send(order{Network: &fault.Condition{Partitioned: c.suffers(fault.Partition), Slow: c.suffers(fault.Slow)}})
	case c.suffers(fault.Pause):
		c.signal(syscall.SIGSTOP)
	default:
		c.signal(syscall.SIGCONT)
	}
}

func (c *child) suffers(kind string) bool { return c.afflictions[kind] > 0 }

func (c *child) outOfReach() bool { return c.suffers(fault.Pause) || c.suffers(fault.Partition) }

// startsToCome counts the workers that are not running and will be started.
func (l *launch) startsToCome() int {
	names := map[string]bool{}
	for _, s := range l.faults.steps {
		if s.Starts() && l.running(s.Worker) == nil {
			names[s.Worker] = true
		}
	}
	return len(names) + len(l.waiting)
}

// callOffFaults ends the faults in progress, and names those that never began.
func (l *launch) callOffFaults() {
	var missed []string
	for _, s := range l.faults.steps {
		if s.victim != nil {
			s.victim.afflict(s.Kind, -1)
		} else {
			missed = append(missed, s.String())
		}
	}
	if l.faults.steps, l.faults.alarm = nil, nil; len(missed) > 0 {
		l.display.say("Not injected, as the run ended first: %s", strings.Join(missed, " "))
	}
}
