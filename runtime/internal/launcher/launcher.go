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
	"strconv"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// TetherFlag tells `worker run` to call [Attach], and gives it its process id.
const TetherFlag = "tethered"

// stragglerTime is how long workers have to exit once they know of the run's end.
const stragglerTime = 20 * time.Second

// Config describes a launch.
type Config struct {
	// Path and Source are the topology file, and Layout is what it holds.
	Path    string
	Source  []byte
	Layout  *layout.Layout
	Workers int
	// Out is the run's folder. Empty is a new one.
	Out rundir.Dir
	// Duration is the time from the first assignment to the drain. 0 is never.
	Duration  time.Duration
	DrainTime time.Duration
	Recorder  string
	OTLP      *ship.Endpoint
}

// Result is a run whose workers have all exited.
type Result struct {
	Dir rundir.Dir
	control.End
}

type launch struct {
	Config
	run      string
	dir      rundir.Dir
	evidence *evidence
	display  *display

	children []*child
	events   chan event
	assigned bool
	draining bool
	end      *control.End // the run's, once it is known
	seenEnd  *control.End // the last that a worker saw
	failure  error        // to start
	// Nil until they are set.
	drainAlarm, killAlarm <-chan time.Time
}

// Launch runs a topology to its end, telling of its progress on standard error.
// An error means that the run never began.
func Launch(config Config) (Result, error) {
	l := &launch{Config: config, run: rundir.NewRun(config.Layout.Name), events: make(chan event), display: newDisplay()}
	l.dir = cmp.Or(config.Out, rundir.Default(l.run))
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
	l.display.say("Running %s on %s, into %s", l.Layout.Name, count(l.Workers, "worker"), l.dir)
	l.start("w1")
	l.supervise(signals)
	signal.Stop(signals)

	result := Result{Dir: l.dir, End: control.End{Reason: tracing.Aborted, Cause: "every worker died or left"}}
	if end := cmp.Or(l.end, l.seenEnd); end != nil {
		result.End = *end
	}
	if l.failure == nil {
		l.display.ended(result.End, l.progress())
	}
	l.evidence.close(l.seenEnd != nil)
	return result, l.failure
}

func (l *launch) supervise(signals <-chan os.Signal) {
	ticks := time.NewTicker(reportInterval)
	defer ticks.Stop()
	for len(l.alive()) > 0 {
		select {
		case e := <-l.events:
			if e.report != nil {
				l.hear(e.child, *e.report)
			} else {
				l.bury(e.child)
			}
		case s := <-signals:
			l.interrupt(s)
		case <-l.drainAlarm:
			l.drain()
		case <-l.killAlarm:
			l.killAll()
		case <-ticks.C:
			l.display.progress(l.progress(), len(l.alive()))
			if l.display.unread && !l.draining {
				l.drain()
			}
		}
	}
}

func (l *launch) alive() []*child {
	return slices.DeleteFunc(slices.Clone(l.children), func(c *child) bool { return c.exited })
}

// start starts a worker, which joins through those that are running.
func (l *launch) start(name string) {
	var seeds []string
	for _, c := range l.alive() {
		if c.joined() {
			seeds = append(seeds, c.last.Addr)
		}
	}
	if l.end != nil {
		return
	}
	if err := l.spawn(name, seeds); err != nil {
		l.fail(err)
	}
}

func (l *launch) hear(c *child, r report) {
	first := !c.joined()
	c.last = r
	if first && len(l.children) == 1 {
		for n := 2; n <= l.Workers; n++ {
			l.start("w" + strconv.Itoa(n))
		}
	}
	if r.Assigned && !l.assigned {
		l.assigned = true
		l.display.begin()
		if l.draining {
			l.drain()
		} else if l.Duration > 0 {
			l.drainAlarm = time.After(l.Duration)
		}
	}
	if r.End != nil && r.End.Reason != tracing.Left {
		l.seenEnd = r.End
		// A leaver that is cut off takes itself for the last, and drains its side alone.
		if r.End.Reason != tracing.Drained || l.draining {
			l.announce(*r.End)
		}
	}
}

func (l *launch) bury(c *child) {
	c.exited = true
	close(c.orders)
	died := c.last.End == nil
	if died {
		l.evidence.reap(c)
	}
	switch {
	case !l.assigned && l.end == nil: // the others would wait for it for ever
		l.fail(fmt.Errorf("worker %s ended before the run began: %s", c.name, c.cmd.ProcessState))
	case died && l.failure == nil && (c.joined() || l.assigned):
		l.display.say("Worker %s died: %s", c.name, c.cmd.ProcessState)
	case l.end == nil:
		l.display.say("Worker %s left.", c.name)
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
	case l.draining || s == syscall.SIGHUP:
		l.display.say("Aborting.")
		l.announce(control.End{Reason: tracing.Aborted, Cause: "it was interrupted"})
	default:
		l.display.say("Draining. Press Ctrl-C again to abort.")
		l.drain()
	}
}

func (l *launch) killAll() {
	for _, c := range l.children {
		c.signal(syscall.SIGKILL)
	}
}
