// Package reaper vouches for the journals of processes that died. It goes by
// their locks, since gossip cannot tell a dead worker from a paused one.
package reaper

import (
	"os"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/stormproof/stormproof/internal/alive"
	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/tracing"
)

const sweepInterval = 500 * time.Millisecond

// Reap records where a dead process's journal ends, if it holds a span. The
// journal must have been written ahead.
func Reap(recorder *tracing.Recorder, dir rundir.Dir, process string) error {
	return alive.Reap(recorder, process, dir.Journal(process))
}

// Reaper is a worker's watch over the journals in its folder. It also ships its
// own, and those that it reaps.
type Reaper struct {
	Dir      rundir.Dir
	Recorder *tracing.Recorder
	OTLP     *ship.Endpoint // or nil
	Log      zerolog.Logger

	charges    map[string]charge // by process
	stop, done chan struct{}
}

// charge is a journal that this process sees to. Either field may be nil.
type charge struct {
	lock     *Lock
	shipment *Shipment
}

// Start starts shipping the worker's own journal and, if sweep is true, reaping others.
func (r *Reaper) Start(process string, lock *Lock, sweep bool) {
	r.charges, r.stop, r.done = map[string]charge{}, make(chan struct{}), make(chan struct{})
	if r.OTLP != nil {
		r.Log.Info().Stringer("endpoint", r.OTLP).Msg("shipping")
	}
	r.take(process, lock, offsets{})
	go func() {
		defer close(r.done)
		for stopped := !sweep; !stopped; {
			select {
			case <-time.After(sweepInterval):
			case <-r.stop:
				stopped = true
			}
			r.sweep()
		}
	}()
}

func (r *Reaper) take(process string, lock *Lock, shipped offsets) {
	c := charge{lock: lock}
	if r.OTLP != nil {
		c.shipment = shipFrom(r.OTLP, r.Dir, process, shipped)
	}
	r.charges[process] = c
}

func (r *Reaper) sweep() {
	for _, c := range r.charges {
		if c.lock != nil && c.shipment != nil {
			noteShipped(c.lock, c.shipment)
		}
	}
	entries, _ := os.ReadDir(r.Dir.Traces()) // the next sweep tries again
	for _, entry := range entries {
		process, isLock := strings.CutSuffix(entry.Name(), rundir.LockSuffix)
		if _, taken := r.charges[process]; isLock && !taken {
			r.reapIfDead(process)
		}
	}
}

func (r *Reaper) reapIfDead(process string) {
	lock := alive.Seize(r.Dir.Lock(process))
	if lock == nil {
		return
	}
	if err := Reap(r.Recorder, r.Dir, process); err != nil {
		r.Log.Error().Err(err).Str("process", process).Msg("cannot reap a journal")
	} else {
		r.Log.Info().Str("process", process).Msg("reaped")
	}
	r.take(process, lock, readShipped(lock))
}

// StopReaping sweeps once more. It is called before the recorder stops.
func (r *Reaper) StopReaping() {
	close(r.stop)
	<-r.done
}

// Close ships what is left, once the recorder has stopped, and says what it could
// not. A worker that stays, or a later one, takes over that rest.
func (r *Reaper) Close(patience time.Duration) error {
	var shipments []*Shipment
	for _, c := range r.charges {
		if c.shipment != nil {
			shipments = append(shipments, c.shipment)
		}
	}
	unshipped := CloseShipments(shipments, patience)
	for _, c := range r.charges {
		if c.lock != nil && c.shipment != nil && c.shipment.fellShort() {
			noteShipped(c.lock, c.shipment)
			c.lock.PassOn()
		} else {
			c.lock.Release()
		}
	}
	return unshipped
}
