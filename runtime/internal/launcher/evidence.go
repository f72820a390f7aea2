package launcher

import (
	"fmt"
	"os"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// evidence is the launcher's own journal, and the shipping of all journals. The
// launcher ships them, so that a worker's death loses no span on the way.
type evidence struct {
	*launch
	recorder  *tracing.Recorder
	shipments []*reaper.Shipment
}

func openEvidence(l *launch) (*evidence, error) {
	e := &evidence{launch: l}
	self := tracing.Process{Run: l.run, ID: rundir.NewProcess("launcher"), Worker: "launcher", Topology: l.Layout.Describe()}
	if l.Recorder == engine.RecordNothing {
		e.recorder = tracing.Discard(self)
		return e, nil
	}
	var err error
	if e.recorder, err = l.Storage.OpenJournal(l.dir.Journal(self.ID), self, die); err != nil {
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
	if e.OTLP != nil {
		e.shipments = append(e.shipments, reaper.Ship(e.OTLP, e.dir, process))
	}
}

// reap vouches that a dead worker's journal holds all that it ever wrote. The
// SDK's file does not: it lacks spans whose effects others have seen.
func (e *evidence) reap(c *child) {
	if e.Recorder != engine.RecordJournal {
		return
	}
	if err := reaper.Reap(e.recorder, e.dir, c.process); err != nil {
		e.display.say("Cannot read the journal of %s: %v", c.name, err)
	}
}

func (e *evidence) close(end control.End) {
	if end.Reason != tracing.Aborted {
		end = control.End{Reason: tracing.Left} // only a worker can vouch that nothing was in flight
	}
	e.recorder.Meet(e.dir.Processes()...)
	if err := e.recorder.StopFor(end.Reason, end.Cause); err != nil {
		die(err)
	}
}
