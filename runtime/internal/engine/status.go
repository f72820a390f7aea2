package engine

import (
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

// Status is what a worker has done, and what it is waiting for at this moment.
type Status struct {
	core.Progress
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
	w.core.Pass()
	status := Status{Progress: w.Progress()}
	w.steer(func(time.Time) {
		inFlight, waits := w.core.Waits()
		status.InFlight, status.Draining, status.Assignment = inFlight, w.draining, w.assignment
		status.Waits = slices.Concat(w.linkWaits(), []stall.Reason{w.machine.WaitsFor()}, waits)
	})
	return status
}

// Progress returns the counts so far.
func (w *Worker) Progress() core.Progress { return w.core.Progress() }

func (w *Worker) linkWaits() (waits []stall.Reason) {
	if w.assignment == nil {
		return nil
	}
	for _, host := range w.assignment.Hosts {
		if host.Process == w.process {
			continue
		}
		if trouble := w.mesh.Trouble(host.Process); trouble != "" {
			waits = append(waits, stall.Because(stall.Link, "the link from %s to %s is %s", w.config.Name, rundir.WorkerOf(host.Process), trouble))
		}
	}
	return waits
}
