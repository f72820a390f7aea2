package supervisor

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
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

// injector works through a run's faults.
type injector struct {
	steps   []step        // by due time
	counted []fault.Fault // by their count of acks
	began   time.Time
	// joiner is the last that joined at a count of acks.
	joiner   string
	joinedAt time.Time
	alarm    <-chan time.Time
}

func (s *supervisor) planFaults() {
	for _, f := range s.Faults {
		if f.Acks > 0 {
			s.faults.counted = append(s.faults.counted, f)
		} else {
			s.faults.steps = append(s.faults.steps, step{Fault: f, due: f.At})
		}
	}
}

func (s *supervisor) injectDue() {
	in := &s.faults
	if in.alarm = nil; in.began.IsZero() {
		return
	}
	wait := time.Duration(math.MaxInt64)
	for len(in.steps) > 0 && s.end == nil {
		next := in.steps[0]
		left := next.due - time.Since(in.began)
		if left <= 0 && next.victim == nil && s.awaitsVictim(next.Fault) {
			left = startingPoll
		}
		if left > 0 {
			wait = left
			break
		}
		if in.steps = in.steps[1:]; next.victim != nil {
			next.victim.afflict(next.Kind, -1)
		} else {
			s.inject(next.Fault)
		}
	}
	for s.end == nil {
		due := len(in.counted) > 0 && s.acked() >= in.counted[0].Acks
		if s.awaitsJoiner() || due && s.awaitsVictim(in.counted[0]) {
			in.alarm = time.After(min(wait, startingPoll))
			return // the marks stay, and hold the run
		} else if !due {
			break
		}
		next := in.counted[0]
		in.counted = in.counted[1:]
		if s.inject(next); next.Kind == fault.Join {
			in.joiner, in.joinedAt = next.Worker, time.Now()
		}
		wait = 0 // it may have added its end to the steps
	}
	if s.dealAckMarks(); wait < math.MaxInt64 {
		in.alarm = time.After(wait)
	}
}

// awaitsJoiner keeps a quick run from being over before a worker that joins it has tasks.
func (s *supervisor) awaitsJoiner() bool {
	const patience = 2 * time.Second
	c := s.running(s.faults.joiner)
	return c != nil && !c.last.Assigned && time.Since(s.faults.joinedAt) < patience
}

func (s *supervisor) acked() (sum int64) {
	for _, c := range s.children {
		sum += c.last.Status.Acked
	}
	return sum
}

// ackShare is a worker's part of the acks that the next counted fault waits for, or 0.
// Before all have come, one worker has had its part, and reports.
func (s *supervisor) ackShare() int64 {
	if len(s.faults.counted) == 0 {
		return 0
	}
	return max(1, (s.faults.counted[0].Acks-s.acked())/int64(max(s.Workers, len(s.alive()))))
}

func (s *supervisor) dealAckMarks() {
	share := s.ackShare()
	for _, c := range s.alive() {
		mark := int64(0)
		if share > 0 {
			mark = c.last.Status.Acked + share
		}
		if mark != c.mark {
			c.mark = mark
			c.send(order{Marks: true, AckMark: mark})
		}
	}
}

// victimName turns a component into the worker of its first task. It is "" while that task has no live one.
func (s *supervisor) victimName(f fault.Fault) string {
	isWorker := f.Kind == fault.Join || slices.ContainsFunc(s.children, func(c *child) bool { return c.name == f.Worker })
	i := slices.Index(s.Layout.ComponentNames(), f.Worker)
	if isWorker || i < 0 {
		return f.Worker
	}
	// One that is cut off may have an assignment of its own, or a stale one.
	asked := slices.DeleteFunc(s.alive(), func(c *child) bool { return c.killed || c.last.Status.Assignment == nil })
	if slices.ContainsFunc(asked, func(c *child) bool { return !c.outOfReach() }) {
		asked = slices.DeleteFunc(asked, (*child).outOfReach)
	}
	var latest *control.Assignment
	for _, c := range asked {
		if a := c.last.Status.Assignment; latest == nil || a.After(latest.Version) {
			latest = a
		}
	}
	for _, c := range s.alive() {
		if latest != nil && !c.killed && c.process == latest.HostOf(s.Layout.Components[i].Tasks[0]) {
			return c.name
		}
	}
	return ""
}

func (s *supervisor) awaitsVictim(f fault.Fault) bool {
	if f.Kind == fault.Rebalance {
		return false
	}
	name := s.victimName(f)
	if name == "" { // unless too few are in reach to assign the task anew
		return len(slices.DeleteFunc(s.alive(), (*child).outOfReach))+len(s.waiting) >= max(s.Layout.Quorum, 1)
	}
	return s.aboutToStart(name)
}

func (s *supervisor) aboutToStart(name string) bool {
	c := s.running(name)
	return slices.Contains(s.waiting, name) || c != nil && (c.restart || !c.joined())
}

// running returns the live process of a worker, or nil.
func (s *supervisor) running(name string) *child {
	for _, c := range s.alive() {
		if c.name == name {
			return c
		}
	}
	return nil
}

func (s *supervisor) inject(f fault.Fault) {
	if f.Kind == fault.Rebalance {
		s.evidence.recorder.FaultAt("", f.String())
		s.Rebalance(f.For)
		return
	}
	name := s.victimName(f)
	victim := s.running(name)
	if victim == nil && (name == "" || !f.Starts()) {
		s.display.say("Not injected, as %s is gone: %s", f.Worker, f)
		return
	}
	if name == f.Worker {
		s.display.say("Injecting %s", f)
	} else {
		s.display.say("Injecting %s, which strikes %s", f, name)
	}
	process := ""
	if victim != nil {
		process = victim.process
	}
	s.evidence.recorder.FaultAt(process, f.String())
	s.evidence.recorder.Flush()
	switch {
	case victim == nil:
		s.start(name)
	case f.Crashes():
		victim.killed, victim.restart = true, f.Kind == fault.Restart
		victim.signal(syscall.SIGKILL)
	case f.Kind == fault.Leave:
		victim.signal(syscall.SIGTERM)
	case f.Kind == fault.Break:
		victim.send(order{Break: true})
	default:
		victim.afflict(f.Kind, +1)
		due := max(time.Since(s.faults.began)+f.For, f.For) // even if the sum overflows
		s.faults.steps = append(s.faults.steps, step{Fault: f, due: due, victim: victim})
		slices.SortStableFunc(s.faults.steps, func(a, b step) int { return cmp.Compare(a.due, b.due) })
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
func (s *supervisor) startsToCome() int {
	names := map[string]bool{}
	for _, next := range s.faults.steps {
		if next.Starts() && s.running(next.Worker) == nil {
			names[next.Worker] = true
		}
	}
	return len(names) + len(s.waiting)
}

// callOffFaults ends the faults in progress, and names those that never began.
func (s *supervisor) callOffFaults() {
	var missed []fault.Fault
	for _, next := range s.faults.steps {
		if next.victim != nil {
			next.victim.afflict(next.Kind, -1)
		} else {
			missed = append(missed, next.Fault)
		}
	}
	missed = append(missed, s.faults.counted...)
	s.faults.steps, s.faults.counted, s.faults.alarm = nil, nil, nil
	if s.dealAckMarks(); len(missed) > 0 {
		s.result.Missed = missed
		s.display.say("Not injected, as the run ended first: %s", strings.Join(fault.Specs(missed), " "))
	}
}
