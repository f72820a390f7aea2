// Package launcher starts a run's workers as processes of this program, and
// watches over them until all have exited.
package launcher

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
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/progress"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/tracing"
)

// TetherFlag tells `worker run` to call [Attach], and gives it its process id.
const TetherFlag = "tethered"

// stragglerTime is how long workers have to exit once they know of the run's end.
const stragglerTime = 20 * time.Second

// Config describes a launch.
type Config struct {
	// Path is the topology file, if there is one. Source is all that was read for
	// it, which workers get as [Briefing.Topology], and Layout is what it holds.
	Path    string
	Source  []byte
	Layout  *layout.Layout
	Workers int
	// RecordValues has workers record values even if the topology does not ask for it.
	RecordValues bool
	// Out is the run's folder. Empty is a new one.
	Out rundir.Dir
	// Duration is the time from the first assignment to the drain. 0 is never.
	Duration  time.Duration
	DrainTime time.Duration
	Recorder  string
	Storage   tracing.Storage
	OTLP      *ship.Endpoint
	Key       secret.Key
	// Faults is a [fault.Schedule].
	Faults []fault.Fault
	// Bug names a defect for every worker.
	Bug string
}

// Result is a run whose workers have all exited.
type Result struct {
	Dir rundir.Dir
	control.End
	// Shipments go on until the caller closes them, even after an error.
	Shipments []*reaper.Shipment
}

type launch struct {
	Config
	run      string
	dir      rundir.Dir
	evidence *evidence
	display  *display

	children              []*child
	waiting               []string // workers to start once there is one to join
	events                chan event
	faults                injector
	assigned              bool
	draining, interrupted bool
	end                   *control.End // the run's, once it is known
	seenEnd               *control.End // the last that a worker saw
	failure               error        // to start
	// Nil until they are set.
	drainAlarm, killAlarm <-chan time.Time
}

// Launch runs a topology to its end, telling of its progress on standard error.
// An error means that the run never began.
func Launch(config Config) (Result, error) {
	l := &launch{Config: config, run: rundir.NewRun(config.Layout.Name), events: make(chan event)}
	if l.Key == nil {
		l.Key = secret.Random() // loopback is open to every user of the machine
	}
	l.dir = cmp.Or(config.Out, rundir.Default(l.run))
	l.display = newDisplay(l.dir)
	if err := l.dir.ClaimNew(l.run); err != nil {
		return Result{}, err
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	SurviveBrokenPipe()
	defer signal.Stop(signals)
	var err error
	if l.evidence, err = openEvidence(l); err != nil {
		return Result{}, err
	}
	l.display.say("Running %s on %s, into %s", l.Layout.Name, plain.Count(l.Workers, "worker"), l.dir)
	for n := 1; n <= l.Workers; n++ {
		l.start(fault.WorkerName(n))
	}
	l.supervise(signals)
	l.callOffFaults()
	signal.Stop(signals)

	result := Result{Dir: l.dir, End: control.End{Reason: tracing.Aborted, Cause: "every worker died or left"}}
	if end := cmp.Or(l.end, l.seenEnd); end != nil {
		result.End = *end
	}
	if l.failure == nil {
		l.display.ended(result.End, l.status())
	}
	l.evidence.close(result.End)
	result.Shipments = l.evidence.shipments
	return result, l.failure
}

func (l *launch) supervise(signals <-chan os.Signal) {
	ticks := time.NewTicker(progress.LookInterval)
	defer ticks.Stop()
	done := make(chan struct{})
	defer close(done)
	crowded := l.dir.WatchRoom(done)
	for len(l.alive()) > 0 || l.end == nil && !l.over() && l.startsToCome() > 0 {
		select {
		case e := <-l.events:
			if e.report != nil {
				l.hear(e.child, *e.report)
			} else {
				l.bury(e.child)
			}
			l.startWaiting()
		case <-l.faults.alarm:
			l.injectDue()
		case s := <-signals:
			l.interrupt(s)
		case <-l.drainAlarm:
			l.drain()
		case warning := <-crowded:
			l.display.say("Draining, as %s.", warning)
			l.callOffFaults()
			l.drain()
		case <-l.killAlarm:
			l.killAll()
		case <-ticks.C:
			l.display.progress(l.status(), len(l.alive()))
			if l.display.unread && !l.draining {
				l.drain()
			}
		}
		l.review()
	}
}

func (l *launch) hear(c *child, r report) {
	newcomer := !c.joined()
	if c.last, c.heard = r, time.Now(); newcomer && l.assigned {
		l.introduce(c)
	} else if oldest := l.children[0]; newcomer && c != oldest {
		oldest.send(order{Seek: []string{r.Addr}}) // all wait until it knows of all
	}
	if r.Assigned && !l.assigned {
		l.assigned = true
		l.introduce(l.children...)
		l.display.meter = progress.NewMeter(l.dir, time.Now())
		if l.draining {
			l.drain()
			return
		}
		if l.Duration > 0 {
			l.drainAlarm = time.After(l.Duration)
		}
		l.beginFaults()
	}
	if r.End != nil && r.End.Reason != tracing.Left {
		if !l.over() {
			l.seenEnd = r.End
		}
		// One that is cut off speaks for its own side. The others get to end theirs.
		if r.End.Reason == tracing.Aborted {
			l.announce(*r.End)
		} else if l.over() && !c.outOfReach() {
			l.announce(*l.seenEnd)
		}
	}
}

// over reports whether a worker has seen the run through. A leaver that is cut off
// takes itself for the last, and drains unasked.
func (l *launch) over() bool {
	return l.seenEnd != nil && (l.seenEnd.Reason != tracing.Drained || l.draining)
}

// review ends a run that cannot end by itself.
func (l *launch) review() {
	alive := l.alive()
	switch remaining := len(alive) + l.startsToCome(); {
	case l.end != nil || !l.assigned || len(alive) == 0:
	case l.over() && !slices.ContainsFunc(alive, func(c *child) bool { return !c.outOfReach() }):
		l.announce(*l.seenEnd)
	case remaining < l.Layout.Quorum && l.over():
		l.announce(*l.seenEnd)
	case remaining < l.Layout.Quorum:
		l.fail(fmt.Errorf("the quorum of %d cannot be met again with %s", l.Layout.Quorum, plain.Count(remaining, "worker")))
	}
}

func (l *launch) fail(err error) {
	if !l.assigned {
		l.failure = errors.Join(l.failure, err)
	}
	l.announce(control.End{Reason: tracing.Aborted, Cause: err.Error()})
}

// announce tells every worker that the run is over. Links do that too, but not
// for a worker that is paused or cut off.
func (l *launch) announce(end control.End) {
	if l.end != nil {
		if end.Reason == tracing.Aborted && l.end.Reason != tracing.Aborted {
			l.end = &end
		}
		return
	}
	l.end, l.killAlarm = &end, time.After(stragglerTime)
	for _, c := range l.children {
		c.send(order{End: &end})
		c.signal(syscall.SIGCONT)
		if !l.assigned && !c.joined() {
			c.signal(syscall.SIGKILL) // it takes no orders yet, and would call on a run that is gone
		}
	}
}

// drain takes effect with the first assignment. Before it, the founder would end
// the run under those who are still joining.
func (l *launch) drain() {
	l.draining, l.drainAlarm = true, nil
	if !l.assigned {
		return
	}
	for _, c := range l.children {
		c.send(order{Drain: true})
	}
}

func (l *launch) interrupt(s os.Signal) {
	switch {
	case l.end != nil:
		l.killAll()
	case s == syscall.SIGHUP:
		l.abort("the launcher was interrupted by SIGHUP")
	case l.interrupted:
		l.abort("the launcher was interrupted a second time")
	default:
		l.display.say("Draining. Press Ctrl-C again to abort.")
		l.interrupted = true
		l.callOffFaults()
		l.drain()
	}
}

func (l *launch) abort(cause string) {
	l.display.say("Aborting.")
	l.announce(control.End{Reason: tracing.Aborted, Cause: cause})
}

func (l *launch) killAll() {
	for _, c := range l.children {
		c.signal(syscall.SIGKILL)
	}
}
