package engine

import (
	"time"

	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

// Status is what a worker has done, and what it is waiting for at this moment.
type Status struct {
	Progress
	// InFlight counts its spouts' messages that are neither acked nor given up.
	InFlight int
	Draining bool
	Waits    []stall.Reason
	// Assignment is nil before the first. Add leaves it out.
	Assignment *control.Assignment
}

// Add merges another worker's status into s.
func (s *Status) Add(other Status) {
	s.Progress.Add(other.Progress)
	s.InFlight += other.InFlight
	s.Draining = s.Draining || other.Draining
	s.Waits = append(s.Waits, other.Waits...)
}

// Status stops the tasks for a moment, to look at them.
func (w *Worker) Status() Status {
	w.pause.Pass()
	status := Status{Progress: w.Progress()}
	w.steer(func(time.Time) {
		status.Waits = append(w.linkWaits(), w.machine.WaitsFor())
		defer w.lockAll()()
		if status.Draining = w.draining; w.routes.Load() != nil {
			status.Assignment = w.routes.Load().assignment
		}
		for _, s := range w.slots {
			if s.spout != nil {
				status.InFlight += s.spout.inFlight
			}
			if t := s.task(); t != nil && !w.suspended {
				status.Waits = append(status.Waits, t.waits()...)
			}
		}
	})
	return status
}

func (w *Worker) linkWaits() (waits []stall.Reason) {
	routes := w.routes.Load()
	if routes == nil {
		return nil
	}
	for _, host := range routes.assignment.Hosts {
		if host.Process == w.process {
			continue
		}
		if trouble := w.mesh.Trouble(host.Process); trouble != "" {
			waits = append(waits, stall.Because(stall.Link, "the link from %s to %s is %s", w.config.Name, rundir.WorkerOf(host.Process), trouble))
		}
	}
	return waits
}

// Await says what the task waits for outside the run, or with "" that it no longer does.
func (t *Task) Await(what string) {
	t.slot.mu.Lock()
	before := t.awaited
	t.awaited = what
	if t.slot.mu.Unlock(); what != "" && what != before {
		t.log.Warn().Str("for", what).Msg("waiting")
	} else if what != before {
		t.log.Info().Msg("no longer waiting")
	}
}

// waits is called under the slot's lock.
func (t *Task) waits() (waits []stall.Reason) {
	because := func(kind stall.Kind, words string) {
		waits = append(waits, stall.Because(kind, "%s %s", t.title(), words))
	}
	if t.awaited != "" {
		because(stall.Outside, "waits for "+t.awaited)
	}
	stuck := t.stuck()
	if stuck != "" {
		because(stall.Stuck, "is "+stuck)
	}
	if target := int(t.creditor.Load()); target != 0 {
		waits = append(waits, stall.Because(stall.Queue, "the queue of %s task %d is full", t.worker.layout.ComponentOf(target).Name, target))
	}
	switch c := t.spout; {
	case c == nil:
		if held := t.bolt.held.count(t.worker.recorder.Now()); held > 0 && stuck == "" {
			because(stall.Holding, "holds "+plain.Count(held, "unanswered tuple"))
		}
	case c.inFlight > 0:
		words := "has " + plain.Count(c.inFlight, "message") + " in flight"
		if c.full() {
			words = "is at max_pending, with " + plain.Count(c.inFlight, "message") + " in flight"
		}
		if len(c.owed) > 0 {
			words += ", " + plain.Number(len(c.owed)) + " of them to be replayed"
		}
		because(stall.Pending, words)
	case stuck != "" || c.exhausted || t.worker.draining || t.waiting.Load() > 0:
	case t.call.method == nextMethod && t.call.lasted >= stuckAfter:
		because(stall.Source, "has been in Next for "+t.call.lasted.Round(time.Second).String())
	default:
		because(stall.Source, "has nothing to emit")
	}
	return waits
}
