package reaper

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// Shipment ships what one process records: its journal, and its tasks' own spans.
type Shipment struct {
	to           *ship.Endpoint
	dir          rundir.Dir
	process      string
	journal, own *ship.Shipper
}

// offsets say how much of each file an endpoint has accepted.
type offsets struct {
	journal journal.Position
	own     int64
}

// Ship starts to ship a process's files, which need not exist yet.
func Ship(to *ship.Endpoint, dir rundir.Dir, process string) *Shipment {
	return shipFrom(to, dir, process, offsets{})
}

func shipFrom(to *ship.Endpoint, dir rundir.Dir, process string, from offsets) *Shipment {
	return &Shipment{
		to: to, dir: dir, process: process,
		journal: to.FollowJournal(dir.Journal(process), from.journal), own: to.Follow(dir.OwnSpans(process), from.own),
	}
}

// CloseShipments ships the rest of one folder's shipments to one endpoint. Its error
// has a line for each file that fell short, and ends with the command that mends it.
func CloseShipments(shipments []*Shipment, patience time.Duration) error {
	if len(shipments) == 0 {
		return nil
	}
	shippers := map[string]*ship.Shipper{}
	for _, s := range shipments {
		shippers[s.process] = s.journal
		if s.hasOwnSpans() {
			shippers[s.process+" (own spans)"] = s.own
		} else {
			_ = s.own.Close(0) // there is nothing to miss
		}
	}
	to, dir := shipments[0].to, shipments[0].dir
	if errs := to.CloseAll(shippers, patience); len(errs) > 0 {
		return errors.Join(append(errs, errors.New(to.Remedy(string(dir))))...)
	}
	return nil
}

// Shipped returns how far the endpoint has the journal, and whether that is all of one that
// is closed. It then lets go of the files, so that deleting them frees their room.
func (s *Shipment) Shipped(closed bool) (at journal.Position, all bool) {
	at = s.journal.Position()
	return at, closed && at.AtEnd(s.dir.Journal(s.process)) && s.journal.Close(0) == nil
}

func (s *Shipment) hasOwnSpans() bool {
	_, err := os.Stat(s.dir.OwnSpans(s.process))
	return !errors.Is(err, fs.ErrNotExist)
}

// fellShort reports whether a closed shipment left spans behind.
func (s *Shipment) fellShort() bool {
	return s.journal.Close(0) != nil || s.hasOwnSpans() && s.own.Close(0) != nil
}
