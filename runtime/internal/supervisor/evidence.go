package supervisor

import (
	"fmt"
	"maps"
	"os"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// evidence is the supervisor's own journal, in which it is the launcher, and the shipping of all journals. The
// launcher ships them, so that a worker's death loses no span on the way.
type evidence struct {
	*supervisor
	recorder  *tracing.Recorder
	shipments []*reaper.Shipment
	// releases has every process, and unshipped the shipments that may have more to send.
	releases  map[string]journal.Release
	unshipped map[string]*reaper.Shipment
}

func openEvidence(s *supervisor) (*evidence, error) {
	e := &evidence{supervisor: s, releases: map[string]journal.Release{}, unshipped: map[string]*reaper.Shipment{}}
	self := tracing.Process{Run: s.Run, ID: rundir.NewProcess("launcher"), Worker: "launcher", Topology: s.Layout.Describe()}
	if s.Recorder == engine.RecordNothing {
		e.recorder = tracing.Discard(self)
		return e, nil
	}
	var err error
	if e.recorder, err = s.Storage.OpenJournal(s.Out.Journal(self.ID), self, die); err != nil {
		return nil, err
	}
	e.follow(self.ID)
	return e, nil
}

func die(err error) {
	fmt.Fprintf(os.Stderr, "worker: %v\n", err)
	os.Exit(1)
}

func (e *evidence) follow(process string) {
	e.releases[process] = journal.Release{NothingToShip: e.OTLP == nil}
	if e.OTLP != nil {
		e.unshipped[process] = reaper.Ship(e.OTLP, e.Out, process)
		e.shipments = append(e.shipments, e.unshipped[process])
	}
}

// released says, for each process, how much of its journal neither reaping nor shipping needs.
func (e *evidence) released() map[string]journal.Release {
	for _, c := range e.children {
		release := e.releases[c.process]
		release.Closed = c.exited
		e.releases[c.process] = release
	}
	for process, shipment := range e.unshipped {
		release := e.releases[process]
		if release.Shipped, release.NothingToShip = shipment.Shipped(release.Closed); release.NothingToShip {
			delete(e.unshipped, process)
		}
		e.releases[process] = release
	}
	return maps.Clone(e.releases)
}

// reap vouches that a dead worker's journal holds all that it ever wrote. The
// SDK's file does not: it lacks spans whose effects others have seen.
func (e *evidence) reap(c *child) {
	if e.Recorder == engine.RecordSDK || e.Recorder == engine.RecordNothing {
		return
	}
	if err := reaper.Reap(e.recorder, e.Out, c.process); err != nil {
		e.display.say("Cannot read the journal of %s: %v", c.name, err)
	}
}

func (e *evidence) close(end control.End) {
	if end.Reason != tracing.Aborted {
		end = control.End{Reason: tracing.Left} // only a worker can vouch that nothing was in flight
	}
	e.recorder.Meet(e.Out.Processes()...)
	if err := e.recorder.StopFor(end.Reason, end.Cause); err != nil {
		die(err)
	}
}
