// Package supervisor starts a run's workers, injects its faults, and watches over
// it until all workers have exited. They are [Processes] or [Goroutines].
package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
	"github.com/stormproof/stormproof/runtime/internal/statefile"
	"github.com/stormproof/stormproof/tracing"
)

const (
	// stragglerTime is how long workers have to exit once they know of the run's end.
	stragglerTime = 20 * time.Second
	// lastWordTime is how long those that are too few have to say that the run had finished. A
	// worker that was cut off, and hears so, can exit before the one that finished it.
	lastWordTime = 5 * time.Second
)

// Config describes a run.
type Config struct {
	Host    Host
	Layout  *layout.Layout
	Workers int
	// Settings are what all workers share. An empty Out is a new folder. A Run is
	// given only with a folder that was prepared for it.
	engine.Settings
	// Duration is the time from the first assignment to the drain, and Limit that from
	// the start to an abort, whose cause begins with Overdue. 0 is never.
	Duration, Limit time.Duration
	Overdue         string
	OTLP            *ship.Endpoint
	// Faults is a [fault.Schedule].
	Faults []fault.Fault
	// Rebalance begins a fault of that kind, and returns at once. Without it they are refused.
	Rebalance func(lasts time.Duration)
	// Joins names workers to start meanwhile, and Signals drain or abort the run. Either may be nil.
	Joins   <-chan string
	Signals <-chan os.Signal
	// Quiet keeps the run's progress off standard error.
	Quiet bool
	// Screen, if set, is standard error as others share it.
	Screen *Screen
	// Watcher, if set, verifies the run meanwhile.
	Watcher Watcher
}

// Result is a run whose workers have all exited.
type Result struct {
	Dir rundir.Dir
	control.End
	// Lasted counts from the first assignment, and Acked the roots that workers reported.
	Lasted time.Duration
	Acked  int64
	// Missed are the faults that the end of the run forestalled.
	Missed []fault.Fault
	// Overdue and Interrupted say that the Limit or a signal ended it.
	Overdue, Interrupted bool
	// Shipments go on until the caller closes them, even after an error.
	Shipments []*reaper.Shipment
}

type supervisor struct {
	Config
	result   Result
	evidence *evidence
	display  *display

	children  []*child
	waiting   []string // workers to start once there is one to join
	events    chan event
	faults    injector
	assigned  bool
	draining  bool
	end       *control.End // the run's, once it is known
	seenEnd   *control.End // the last that a worker saw
	failure   error        // to start
	inquorate time.Time    // since when too few are left
	// Nil until they are set.
	drainAlarm, killAlarm <-chan time.Time
}

// Interrupts returns the signals by which a user ends a run.
func Interrupts() (signals <-chan os.Signal, stop func()) {
	caught := make(chan os.Signal, 4)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(caught, syscall.SIGHUP)
	}
	SurviveBrokenPipe()
	return caught, func() { signal.Stop(caught) }
}

// Run runs a topology to its end. An error means that the run never began.
func Run(config Config) (_ Result, err error) {
	for _, f := range config.Faults {
		if f.Kind == fault.Rebalance && config.Rebalance == nil {
			return Result{}, fmt.Errorf("the fault %s needs a Go test with a kafkatest broker, and in runtimetest.Run also Options.Rebalance", f)
		}
	}
	if err := statefile.CheckEarlier(config.Layout, config.StateFrom); err != nil {
		return Result{}, err
	}
	s := &supervisor{Config: config, events: make(chan event)}
	if s.Run == "" {
		s.Run = rundir.NewRun(config.Layout.Name)
		s.Out = cmp.Or(s.Out, rundir.Default(s.Run))
		err = s.Out.ClaimNew(s.Run)
	} else {
		err = s.Out.Claim(s.Run)
	}
	if err == nil {
		s.evidence, err = openEvidence(s)
	}
	if err != nil {
		return Result{}, err
	}
	s.display = newDisplay(s.Config)
	s.display.say("Running %s on %s, into %s", s.Layout.Name, plain.Count(s.Workers, "worker"), s.Out)
	if s.Watcher != nil {
		s.Watcher.Begin(s.Out)
	}
	s.planFaults()
	for n := 1; n <= s.Workers; n++ {
		s.start(fault.WorkerName(n))
	}
	s.supervise()
	s.callOffFaults()

	result := s.result
	result.Dir, result.Acked = s.Out, s.acked()
	result.End = *cmp.Or(s.end, s.seenEnd, &control.End{Reason: tracing.Aborted, Cause: "every worker died or left"})
	s.display.screen.Close()
	if s.failure == nil {
		s.display.ended(result.End, s.status())
	}
	s.evidence.close(result.End)
	result.Shipments = s.evidence.shipments
	return result, s.failure
}

func (s *supervisor) supervise() {
	var limit <-chan time.Time
	if s.Limit > 0 {
		limit = time.After(s.Limit)
	}
	ticks := time.NewTicker(progress.LookInterval)
	defer ticks.Stop()
	done := make(chan struct{})
	defer close(done)
	crowded := s.Out.WatchRoom(done)
	for len(s.alive()) > 0 || s.end == nil && !s.over() && s.startsToCome() > 0 {
		select {
		case e := <-s.events:
			if e.report != nil {
				s.hear(e.child, *e.report)
			} else {
				s.bury(e.child, e.exit)
			}
			s.startWaiting()
		case <-s.faults.alarm:
			s.injectDue()
		case name := <-s.Joins:
			s.start(name)
		case caught := <-s.Signals:
			s.interrupt(caught)
		case <-limit:
			s.result.Overdue = s.end == nil
			s.announce(control.End{Reason: tracing.Aborted, Cause: s.Overdue + ": " + stall.Explain(s.status().Waits)})
		case <-s.drainAlarm:
			s.drain()
		case warning := <-crowded:
			s.display.say("Draining, as %s.", warning)
			s.callOffFaults()
			s.drain()
		case <-s.killAlarm:
			s.killAll()
		case <-ticks.C:
			if view := s.watch(); !s.Quiet {
				s.display.progress(s.status(), len(s.alive()), view)
			}
			if s.display.unread && !s.draining {
				s.drain()
			}
		}
		s.review()
	}
}

func (s *supervisor) hear(c *child, r report) {
	newcomer := !c.joined()
	if c.last, c.heard = r, time.Now(); newcomer && s.assigned {
		s.introduce(c)
	} else if oldest := s.children[0]; newcomer && c != oldest {
		oldest.send(order{Seek: []string{r.Addr}}) // all wait until it knows of all
	}
	if r.Assigned && !s.assigned {
		s.assigned = true
		s.introduce(s.children...)
		s.display.meter = progress.NewMeter(s.Out, time.Now())
		if s.draining {
			s.callOffFaults()
			s.drain()
			return
		}
		if s.Duration > 0 {
			s.drainAlarm = time.After(s.Duration)
		}
		s.faults.began = time.Now()
		s.injectDue()
	} else if c.mark > 0 && r.Status.Acked >= c.mark {
		s.injectDue()
	}
	if r.End != nil && r.End.Reason != tracing.Left {
		if !s.over() {
			s.seenEnd = r.End
		}
		// One that is cut off speaks for its own side. The others get to end theirs.
		if r.End.Reason == tracing.Aborted {
			s.announce(*r.End)
		} else if s.over() && !c.outOfReach() {
			s.announce(*s.seenEnd)
		}
	}
}

// over reports whether a worker has seen the run through. A leaver that is cut off
// takes itself for the last, and drains unasked.
func (s *supervisor) over() bool {
	return s.seenEnd != nil && (s.seenEnd.Reason != tracing.Drained || s.draining)
}

// review ends a run that cannot end by itself.
func (s *supervisor) review() {
	alive := s.alive()
	switch remaining := len(alive) + s.startsToCome(); {
	case s.end != nil || !s.assigned || len(alive) == 0:
	case s.over() && !slices.ContainsFunc(alive, func(c *child) bool { return !c.outOfReach() }):
		s.announce(*s.seenEnd)
	case remaining < s.Layout.Quorum && s.over():
		s.announce(*s.seenEnd)
	case remaining < s.Layout.Quorum && s.inquorate.IsZero():
		s.inquorate = time.Now()
	case remaining < s.Layout.Quorum && time.Since(s.inquorate) > lastWordTime:
		s.fail(fmt.Errorf("the quorum of %d cannot be met again with %s", s.Layout.Quorum, plain.Count(remaining, "worker")))
	}
}

func (s *supervisor) fail(err error) {
	if !s.assigned {
		s.failure = errors.Join(s.failure, err)
	}
	s.announce(control.End{Reason: tracing.Aborted, Cause: err.Error()})
}

// announce tells every worker that the run is over. Links do that too, but not
// for a worker that is paused or cut off.
func (s *supervisor) announce(end control.End) {
	if s.end != nil {
		if end.Reason == tracing.Aborted && s.end.Reason != tracing.Aborted {
			s.end = &end
		}
		return
	}
	if s.end, s.killAlarm = &end, time.After(stragglerTime); !s.faults.began.IsZero() {
		s.result.Lasted = time.Since(s.faults.began)
	}
	for _, c := range s.children {
		c.send(order{End: &end})
		c.signal(syscall.SIGCONT)
		if !s.assigned && !c.joined() {
			c.signal(syscall.SIGKILL) // it takes no orders yet, and would call on a run that is gone
		}
	}
}

// drain takes effect with the first assignment. Before it, the founder would end
// the run under those who are still joining.
func (s *supervisor) drain() {
	s.draining, s.drainAlarm = true, nil
	if !s.assigned {
		return
	}
	for _, c := range s.children {
		c.send(order{Drain: true})
	}
}

func (s *supervisor) interrupt(caught os.Signal) {
	again := s.result.Interrupted
	s.result.Interrupted = true
	switch {
	case s.end != nil:
		s.killAll()
	case caught == syscall.SIGHUP:
		s.abort("the launcher was interrupted by SIGHUP")
	case again:
		s.abort("the launcher was interrupted a second time")
	default:
		s.display.say("Draining. Press Ctrl-C again to abort.")
		s.callOffFaults()
		s.drain()
	}
}

func (s *supervisor) abort(cause string) {
	s.display.say("Aborting.")
	s.announce(control.End{Reason: tracing.Aborted, Cause: cause})
}

func (s *supervisor) killAll() {
	for _, c := range s.children {
		c.signal(syscall.SIGKILL)
	}
}
