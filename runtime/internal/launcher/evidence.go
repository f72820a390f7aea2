package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

// evidence is the launcher's own journal, and the shipping of all journals. The
// launcher ships them, so that a worker's death loses no span on the way.
type evidence struct {
	*launch
	recorder *tracing.Recorder
	shippers map[string]*ship.Shipper
}

func openEvidence(l *launch) (*evidence, error) {
	e := &evidence{launch: l, shippers: map[string]*ship.Shipper{}}
	self := tracing.Process{Run: l.run, ID: rundir.NewProcess("launcher"), Worker: "launcher", Topology: l.Layout.Describe()}
	if l.Recorder == engine.RecordNothing {
		e.recorder = tracing.Discard(self)
		return e, nil
	}
	var err error
	if e.recorder, err = tracing.OpenJournal(l.dir.Journal(self.ID), self, die); err != nil {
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
		e.shippers[process] = e.OTLP.Follow(e.dir.Journal(process), 0)
	}
}

// reap vouches that a dead worker's journal holds all that it ever wrote. The
// SDK's file does not: it lacks spans whose effects others have seen.
func (e *evidence) reap(c *child) {
	if e.Recorder != engine.RecordJournal {
		return
	}
	last, err := journal.LastSeq(e.dir.Journal(c.process))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.display.say("Cannot read the journal of %s: %v", c.name, err)
	}
	if err == nil && last > 0 {
		e.recorder.Reap(c.process, last)
		e.recorder.Flush()
	}
}

func (e *evidence) close(endSeen bool) {
	reason := tracing.Aborted
	if endSeen {
		reason = tracing.Left
	}
	if err := e.recorder.Stop(reason); err != nil {
		die(err)
	}
	var closing sync.WaitGroup
	var mu sync.Mutex
	for process, shipper := range e.shippers {
		closing.Go(func() {
			if err := shipper.Close(engine.ShipPatience); err != nil {
				mu.Lock()
				defer mu.Unlock()
				e.display.say("%s: %v", process, err)
			}
		})
	}
	closing.Wait()
}
