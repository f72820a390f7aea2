package control

import (
	"github.com/stormproof/stormproof/internal/plain"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/stall"
)

// WaitsFor says what this worker needs of the others.
func (m *Machine) WaitsFor() stall.Reason {
	switch come, wanted := m.muster(); {
	case come < wanted:
		return stall.Because(stall.Unassigned, "waiting for workers: %d of %d have come", come, wanted)
	case m.suspended:
		return stall.Because(stall.Quorum, "%s waits for a quorum: it sees %d of %d workers", m.Name, len(m.members), m.Quorum)
	case len(m.members) == 0:
		return stall.Because(stall.Unassigned, "%s is starting", m.Name)
	case m.assignment == nil:
		return stall.Because(stall.Unassigned, "%s waits for an assignment from %s", m.Name, m.members[0].Name)
	case m.leader() != m.Self:
		return stall.Because(stall.Idle, "%s waits for the other workers", m.Name)
	}
	var busy []string
	for _, host := range m.assignment.Hosts {
		if m.reports[host.Process].Activity == Busy {
			busy = append(busy, rundir.WorkerOf(host.Process))
		}
	}
	if len(busy) == 0 {
		return stall.Because(stall.Idle, "%s waits for the others to confirm the end", m.Name)
	}
	return stall.Because(stall.Idle, "work is left on %s", plain.List(busy))
}
