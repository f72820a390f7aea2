package engine

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/membership"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/engine/ownspans"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

const (
	// A worker in which nothing has happened for dozeAfter looks up less often.
	dozeAfter = time.Second
	// ShipPatience is how long it waits for an OTLP endpoint that takes nothing.
	ShipPatience = 5 * time.Second
)

// Worker is one process of a run.
type Worker struct {
	config  Config
	layout  *layout.Layout
	process string
	run     string
	dir     rundir.Dir

	log       zerolog.Logger
	logFile   *logFile
	gossipLog gossipLog
	recorder  *tracing.Recorder
	ownSpans  *ownspans.Recorder
	reaper    *reaper.Reaper
	group     *membership.Group
	mesh      *link.Mesh
	core      *core.Core

	steering sync.Mutex
	machine  *control.Machine
	members  []control.Member
	cutOff   []string // members that the machine is not to count on
	// endRumoured is when gossip first said that the run has ended.
	endRumoured         time.Time
	assignment, checked *control.Assignment // nil before the first
	suspended, draining bool
	// rank is the assignment's, and is read without the lock.
	rank atomic.Uint64

	news     chan struct{}
	assigned chan struct{}
	stopping chan control.End
	done     chan struct{}
	outcome  Outcome
}

// Outcome is how a worker ended.
type Outcome struct {
	control.End
	// Unshipped says which spans did not reach the OTLP endpoint.
	Unshipped error
}

func newWorker(l *layout.Layout, config Config) *Worker {
	return &Worker{
		config: config, layout: l, process: cmp.Or(config.Process, rundir.NewProcess(config.Name)),
		assigned: make(chan struct{}), stopping: make(chan control.End, 1), done: make(chan struct{}),
		news: make(chan struct{}, 1),
	}
}

// Addr returns the address that other workers can join.
func (w *Worker) Addr() string { return w.group.Self().Addr }

// Run returns the run's id.
func (w *Worker) Run() string { return w.run }

// Name returns the worker's name.
func (w *Worker) Name() string { return w.config.Name }

// Process returns this process's id.
func (w *Worker) Process() string { return w.process }

// Dir returns the folder that the worker writes.
func (w *Worker) Dir() rundir.Dir { return w.dir }

// Assigned is closed once the worker has adopted an assignment.
func (w *Worker) Assigned() <-chan struct{} { return w.assigned }

// Done is closed once the worker has stopped and closed its files.
func (w *Worker) Done() <-chan struct{} { return w.done }

// Wait returns when Done is closed.
func (w *Worker) Wait() Outcome {
	<-w.done
	return w.outcome
}

// Drain ends the run, on all workers, once the work in flight is done.
func (w *Worker) Drain() { w.steer(w.machine.Drain) }

// Abort ends the run, on all workers, now.
func (w *Worker) Abort(cause string) {
	w.steer(func(time.Time) { w.machine.Abort(cause) })
}

// Seek tells the worker of others that it may not have met.
func (w *Worker) Seek(addrs ...string) { w.group.Seek(addrs...) }

// Begin tells the worker that another has had an assignment, which may have died with it.
func (w *Worker) Begin() { w.steer(w.machine.Begin) }

// Learn tells the worker that others have ended the run.
func (w *Worker) Learn(end control.End) {
	w.steer(func(time.Time) { w.machine.Learn(end) })
}

// Leave hands the worker's tasks to the others and stops it. The last worker to
// leave drains the run.
func (w *Worker) Leave() {
	w.core.Pass()
	w.group.SetState(membership.Leaving) // it waits a moment, so not under a lock
	w.steer(func(now time.Time) {
		w.machine.Leave(now)
		w.seeMembers(now)
	})
}

// steer takes a step with the machine, unless the worker has stopped.
func (w *Worker) steer(step func(now time.Time)) {
	w.core.Pass()
	w.steering.Lock()
	defer w.steering.Unlock()
	if !w.core.Stopped() {
		step(time.Now())
	}
}

// live feeds the machine until it stops the worker.
func (w *Worker) live() {
	defer close(w.done)
	ticks := time.NewTimer(control.TickInterval)
	defer ticks.Stop()
	var crowded <-chan string
	if !w.config.Launched {
		crowded = w.dir.WatchRoom(w.done)
	}
	var progress core.Progress
	var stirred time.Time
	var dozing bool
	for assigned := w.assigned; ; {
		select {
		case <-assigned:
			assigned, stirred = nil, time.Now()
			ticks.Reset(control.TickInterval)
		case <-w.group.Changes():
			if assigned == nil {
				stirred = time.Now()
				if dozing {
					dozing = false
					ticks.Reset(control.TickInterval)
				}
			}
			w.steer(w.seeMembers)
		case now := <-ticks.C:
			w.core.Pass()
			w.mesh.Pulse()
			w.steer(w.tick)
			if latest := w.Progress(); latest != progress {
				progress, stirred = latest, now
			}
			if dozing = now.Sub(stirred) > dozeAfter; dozing {
				ticks.Reset(w.mesh.UntilPulse())
			} else {
				ticks.Reset(control.TickInterval)
			}
		case warning := <-crowded:
			w.Drain()
			w.log.Warn().Msg(warning)
			if w.config.Crowded != nil {
				w.config.Crowded(warning)
			}
		case end := <-w.stopping:
			w.finish(end)
			return
		}
	}
}

func (w *Worker) tick(now time.Time) {
	if w.checkFolders(); w.core.Stopped() {
		return
	}
	if w.suspended {
		w.mesh.NoteOutage()
		// No quorum will come back, and no link bring the news.
		if w.dir.Ended(tracing.Finished) {
			w.machine.Learn(control.End{Reason: tracing.Finished})
			return
		}
	}
	if w.endRumoured.IsZero() {
		w.findCutOff(now)
		w.machine.Tick(now)
	} else if now.Sub(w.endRumoured) > w.mesh.Patience() { // for a link to bring the reason; a latecomer has none
		steered{w}.Stop(control.End{Reason: tracing.Left})
	}
}

func (w *Worker) finish(end control.End) {
	w.outcome.End = end
	if w.group.Self().State == membership.Ready && end.Reason != tracing.Left {
		w.group.SetState(membership.Ended)
	}
	w.mesh.Close()
	closed := make(chan struct{})
	go func() {
		w.core.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(core.CloseTime):
		w.log.Warn().Msg("a task's code has not returned; stopping without it")
	}
	w.ownSpans.Close()
	w.reaper.StopReaping()
	w.recorder.Meet(w.dir.Processes()...)
	if err := w.recorder.StopFor(end.Reason, end.Cause); err != nil {
		w.die(err)
	}
	if end.Reason == tracing.Finished || end.Reason == tracing.Drained {
		w.dir.MarkEnded(end.Reason)
	}
	w.group.Close()
	if w.outcome.Unshipped = w.reaper.Close(ShipPatience); w.outcome.Unshipped != nil {
		w.log.Warn().Err(w.outcome.Unshipped).Msg("spans were not shipped")
	}
	event := w.log.Info().Str("reason", string(end.Reason))
	if end.Cause != "" {
		event.Str("cause", end.Cause)
	}
	event.Msg("stopped")
	w.logFile.close()
}

// closeWhatOpened undoes a Start that failed.
func (w *Worker) closeWhatOpened() {
	if w.group != nil {
		w.group.Close()
	}
	if w.logFile != nil {
		w.logFile.close()
	}
}
