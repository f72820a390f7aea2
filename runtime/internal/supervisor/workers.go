package supervisor

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// mostStarting workers join at once. More would all call on the same seed, and
// starve it of the CPU to answer them.
const mostStarting = 8

// Host runs workers.
type Host interface {
	// start runs a worker that obeys orders until they are closed. It passes each
	// report to tell, and calls exited last. What it returns takes SIGKILL, SIGTERM, SIGSTOP and SIGCONT.
	start(settings engine.Settings, faulty bool, orders <-chan order, tell func(report), exited func(how string)) (signal func(syscall.Signal), err error)
}

// child is one start of a worker. Only the supervisor's own goroutine touches it.
type child struct {
	name, process string
	orders        chan order
	raise         func(syscall.Signal)
	last          report
	heard         time.Time // of last
	mark          int64     // its ack mark
	exited        bool

	killed, restart bool           // by a fault
	afflictions     map[string]int // the faults in progress, by kind
}

// event is a child's report or, without one, its exit.
type event struct {
	child  *child
	report *report
	exit   string
}

func (c *child) joined() bool { return c.last.Addr != "" }

func (c *child) send(o order) {
	if !c.exited {
		c.orders <- o
	}
}

func (c *child) signal(s syscall.Signal) {
	if !c.exited {
		c.raise(s)
	}
}

func (s *supervisor) spawn(name string, seeds []string) (err error) {
	c := &child{name: name, process: rundir.NewProcess(name), orders: make(chan order), afflictions: map[string]int{}, mark: s.ackShare()}
	settings := s.Settings
	settings.Name, settings.Process, settings.Join, settings.Launched, settings.AckMark = name, c.process, seeds, true, c.mark
	if s.assigned {
		settings.JoinTime = time.Second
	} else {
		settings.MinWorkers = s.Workers
	}
	c.raise, err = s.Host.start(settings, len(s.Faults) > 0, queued(c.orders),
		func(r report) { s.events <- event{child: c, report: &r} }, func(how string) { s.events <- event{child: c, exit: how} })
	if err != nil {
		close(c.orders)
		return fmt.Errorf("cannot start worker %s: %w", name, err)
	}
	s.children = append(s.children, c)
	s.evidence.follow(c.process)
	if s.draining && s.assigned {
		c.send(order{Drain: true})
	}
	return nil
}

// queued never keeps a sender waiting, so that a paused worker cannot hold up the supervisor.
func queued(in <-chan order) <-chan order {
	out := make(chan order)
	go func() {
		defer close(out)
		for queue := []order{}; ; {
			var ready chan order
			var first order
			if len(queue) > 0 {
				ready, first = out, queue[0]
			}
			select {
			case o, open := <-in:
				if !open {
					return
				}
				queue = append(queue, o)
			case ready <- first:
				queue = queue[1:]
			}
		}
	}()
	return out
}

func (s *supervisor) alive() []*child {
	return slices.DeleteFunc(slices.Clone(s.children), func(c *child) bool { return c.exited })
}

// start starts a worker, which joins through those that are running.
func (s *supervisor) start(name string) {
	s.waiting = append(s.waiting, name)
	s.startWaiting()
}

func (s *supervisor) startWaiting() {
	for len(s.waiting) > 0 && s.end == nil {
		var seeds []string
		starting := 0
		for _, c := range s.alive() {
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
		if len(seeds) == 0 && len(s.alive()) > 0 {
			return // two founders would never meet
		}
		if starting >= mostStarting {
			return
		}
		name := s.waiting[0]
		s.waiting = s.waiting[1:]
		if err := s.spawn(name, seeds); err != nil {
			s.fail(err)
		}
	}
}

// introduce tells every worker where these are, and that the run has begun. The
// only one that knows so far may be about to die.
func (s *supervisor) introduce(children ...*child) {
	for _, listener := range s.alive() {
		var addrs []string
		for _, c := range children {
			if c != listener && c.joined() {
				addrs = append(addrs, c.last.Addr)
			}
		}
		listener.send(order{Begun: true, Seek: addrs})
	}
}

func (s *supervisor) bury(c *child, exit string) {
	c.exited = true
	close(c.orders)
	s.dealAckMarks()
	died := c.last.End == nil
	if died {
		s.evidence.reap(c)
		if !s.over() {
			s.seenEnd = nil // a leaver that drained alone was not the last after all
		}
	}
	switch {
	case !s.assigned && s.end == nil: // the others would wait for it for ever
		s.fail(fmt.Errorf("worker %s ended before the run began: %s", c.name, exit))
	case c.restart:
		s.start(c.name)
	case c.killed:
	case died && s.failure == nil && (c.joined() || s.assigned):
		s.display.say("Worker %s died: %s", c.name, exit)
	case s.end == nil:
		s.display.say("Worker %s left.", c.name)
	}
}
