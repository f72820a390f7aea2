package engine

import (
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/stormproof/stormproof/membership"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/tracing"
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
	if routes := w.routes.Load(); routes != nil {
		for _, host := range routes.assignment.Hosts {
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
	next := &routes{assignment: a, peers: make([]*link.Peer, len(w.slots))}
	tasks := map[string][]int{}
	for _, host := range a.Hosts {
		tasks[host.Process] = append([]int{}, host.Tasks...)
		if host.Process != w.process {
			peer := w.mesh.Peer(host.Process)
			for _, task := range host.Tasks {
				if local := w.config.Parts.Local; local == nil || !local(task, w.routes.Load() != nil && w.isLocal(task)) {
					next.peers[task] = peer
				}
			}
		}
	}
	w.log.Info().Int64("epoch", a.Epoch).Ints("tasks", tasks[w.process]).Int("workers", len(a.Hosts)).Msg("assigned")

	defer w.lockAll()()
	w.recorder.Assign(a.Epoch, tasks)
	if w.routes.Swap(next) == nil {
		close(w.assigned)
	} else {
		w.mesh.NoteOutage()
	}
	nudge(w.news)
	w.keepLinks()
	w.Announce(announcement)
	for _, s := range w.slots[1:] {
		switch {
		case !w.isLocal(s.id):
			w.stopTask(s, tracing.DropMoved)
		case s.task() == nil:
			w.startTask(s)
		case s.spout != nil:
			// Any tree may have lost a tuple with a task that moved, here or under
			// an assignment that this process never saw.
			s.spout.abandon()
		}
	}
}

func (w *Worker) startTask(s *slot) {
	if s.component.Spout {
		w.startSpout(s, nil)
	} else {
		w.startBolt(s)
	}
}

func (w *Worker) stopTask(s *slot, reason tracing.DropReason) {
	if s.spout != nil {
		s.spout.revoke()
	}
	if s.bolt != nil {
		s.bolt.revoke()
		w.closeInbox(s, reason)
	}
	s.spout, s.bolt = nil, nil
}

func (w steered) Suspend(suspended bool) {
	if w.routes.Load() != nil {
		w.log.Warn().Bool("suspended", suspended).Int("quorum", w.layout.Quorum).Msg("quorum changed")
	}
	defer w.lockAll()()
	w.suspended = suspended
	w.haltOrResume()
}

func (w steered) Drain() {
	w.log.Info().Msg("draining")
	defer w.lockAll()()
	w.draining = true
	for _, s := range w.slots {
		if s.spout != nil {
			s.spout.deactivate()
		}
	}
}

func (w steered) Activity() control.Activity {
	defer w.lockAll()()
	w.timeCalls()
	return w.activity()
}

func (w steered) Freeze() control.Activity {
	defer w.lockAll()()
	activity := w.activity()
	w.frozen = activity != control.Busy
	w.haltOrResume()
	return activity
}

func (w steered) Thaw() {
	defer w.lockAll()()
	w.frozen = false
	w.haltOrResume()
}

func (w steered) Stop(end control.End) {
	defer w.lockAll()()
	if end.Reason == tracing.Aborted {
		w.reportStuck()
	}
	w.stopLocked(end)
}

func (w *Worker) stopLocked(end control.End) {
	w.stopped = true
	w.runEnded.Store(end.Reason != tracing.Left)
	reason := tracing.DropStopped
	if end.Reason == tracing.Finished || end.Reason == tracing.Drained {
		reason = sendersToDrop
	}
	for _, s := range w.slots {
		w.stopTask(s, reason)
	}
	w.stopping <- end
}

func (w *Worker) activity() control.Activity {
	if w.suspended && w.routes.Load() != nil || !w.mesh.Confirmed() || w.atAckMark() {
		return control.Busy
	}
	activity, now := control.Exhausted, w.recorder.Now()
	for _, s := range w.slots {
		if s.spout != nil {
			activity = min(activity, s.spout.activity())
		}
		if s.bolt != nil && !s.bolt.idle(now) {
			return control.Busy
		}
	}
	return activity
}

func (w *Worker) haltOrResume() {
	switch halted := w.frozen || w.suspended; {
	case halted && w.resumed == nil:
		w.resumed = make(chan struct{})
	case !halted && w.resumed != nil:
		close(w.resumed)
		w.resumed = nil
	}
}
