package engine

import (
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/stormproof/stormproof/membership"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/link"
)

// seeMembers passes the gossip on to the links and the machine.
func (w *Worker) seeMembers(now time.Time) {
	var members []control.Member
	var names []string
	for _, m := range w.group.Members() {
		if m.State == membership.Ended && w.endRumoured.IsZero() {
			w.endRumoured = now
		}
		if m.State != membership.Joining {
			host, _, _ := net.SplitHostPort(m.Addr)
			names = append(names, m.ID)
			members = append(members, control.Member{
				Process: m.ID, Name: m.Worker, Addr: net.JoinHostPort(host, strconv.Itoa(m.LinkPort)),
				MinWorkers: m.MinWorkers, Leaving: m.State == membership.Leaving,
			})
		}
	}
	if !slices.Equal(members, w.members) {
		w.log.Info().Strs("members", names).Msg("members changed")
	}
	w.members = members
	w.recorder.Meet(names...)
	w.keepLinks()
	if w.endRumoured.IsZero() {
		w.machine.See(slices.DeleteFunc(slices.Clone(members), func(m control.Member) bool { return slices.Contains(w.cutOff, m.Process) }), now)
	}
}

// findCutOff does not wait for gossip to bury a member whose link is gone, if gossip is in trouble
// too. A broken link alone says nothing of the member's links to the others.
func (w *Worker) findCutOff(now time.Time) {
	troubled := w.group.Troubled()
	if !troubled && w.cutOff == nil {
		return
	}
	var cutOff []string
	for _, m := range w.members {
		if m.Process != w.process && (troubled || slices.Contains(w.cutOff, m.Process)) && w.mesh.CutOff(m.Process) {
			cutOff = append(cutOff, m.Process)
		}
	}
	if !slices.Equal(cutOff, w.cutOff) {
		w.cutOff = cutOff
		w.log.Info().Strs("members", cutOff).Msg("out of reach")
		w.seeMembers(now)
	}
}

func (w *Worker) keepLinks() {
	contacts := map[string]link.Contact{}
	for _, member := range w.members {
		contacts[member.Process] = link.Contact{Addr: member.Addr}
	}
	if w.assignment != nil {
		for _, host := range w.assignment.Hosts {
			contacts[host.Process] = link.Contact{Addr: host.Addr, Assigned: true}
		}
	}
	delete(contacts, w.process)
	w.mesh.Keep(contacts)
}

// steered is the worker as its control.Machine sees it. Its methods run under
// Worker.steering.
type steered struct{ *Worker }

func encodeMessage(message control.Message) []byte {
	encoded, _ := json.Marshal(message) // plain data cannot fail
	return encoded
}

func (w steered) Announce(message control.Message) { w.mesh.Announce(encodeMessage(message)) }

func (w steered) Tell(process string, message control.Message) {
	w.mesh.Peer(process).Tell(encodeMessage(message))
}

func (w steered) Adopt(a *control.Assignment, announcement control.Message) {
	peers, tasks := make([]core.Peer, w.layout.TaskCount()+1), map[string][]int{}
	for _, host := range a.Hosts {
		tasks[host.Process] = append([]int{}, host.Tasks...)
		if host.Process != w.process {
			peer := w.mesh.Peer(host.Process)
			for _, task := range host.Tasks {
				peers[task] = peer
			}
		}
	}
	w.log.Info().Int64("epoch", a.Epoch).Ints("tasks", tasks[w.process]).Int("workers", len(a.Hosts)).Msg("assigned")
	w.core.Adopt(peers, func() {
		if w.recorder.Assign(a.Epoch, tasks); w.assignment == nil {
			close(w.assigned)
		} else {
			w.mesh.NoteOutage()
		}
		w.assignment = a
		w.rank.Store(a.Rank())
		w.sendNews()
		w.keepLinks()
		w.Announce(announcement)
	})
}

// checkFolders is for members that joined at the same moment, and so could not tell then.
func (w *Worker) checkFolders() {
	if w.assignment == w.checked {
		return
	}
	w.checked = w.assignment
	for _, host := range w.assignment.Hosts {
		if err := w.checkFolderOf(host.Process); err != nil {
			w.machine.Abort(err.Error())
			return
		}
	}
}

func (w steered) Suspend(suspended bool) {
	if w.assignment != nil {
		w.log.Warn().Bool("suspended", suspended).Int("quorum", w.layout.Quorum).Msg("quorum changed")
	}
	w.suspended = suspended
	w.core.Suspend(suspended)
}

func (w steered) Drain() {
	w.log.Info().Msg("draining")
	w.draining = true
	w.core.Drain()
}

func (w steered) Activity() control.Activity { return w.core.Activity() }
func (w steered) Freeze() control.Activity   { return w.core.Freeze() }
func (w steered) Thaw()                      { w.core.Thaw() }
func (w steered) Stuck() string              { return w.core.Stuck() }

func (w steered) Stop(end control.End) {
	w.core.Stop(end.Reason)
	w.stopping <- end
}
