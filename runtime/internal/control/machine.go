// Package control decides, with the other workers, who runs which task and when
// the run is over. It is a state machine with no goroutine, lock or clock: views,
// messages and times go in, and calls to a [Worker] come out.
package control

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormproof/stormproof/tracing"
)

const (
	// TickInterval is how often [Machine.Tick] is to be called while tuples flow.
	TickInterval = 25 * time.Millisecond
	// overruleDelay gives gossip time to agree before another proposer's
	// assignment is replaced, or two proposers would take turns without pause.
	overruleDelay = 750 * time.Millisecond
	// leaveTime is how long a leaving worker waits to be relieved.
	leaveTime = 5 * time.Second
	// witnessTime lets a worker with a stuck task be the one to abort a drain, and say why.
	witnessTime = 500 * time.Millisecond
)

// Worker is the process that a Machine steers.
type Worker interface {
	// Adopt runs the tasks that the assignment gives this process, and no others.
	// It must send announcement before any tuple that is routed by the assignment.
	Adopt(a *Assignment, announcement Message)
	// Announce sends a message to every peer, now and on each new connection.
	Announce(Message)
	// Tell sends a message that may be lost.
	Tell(process string, m Message)
	// Suspend stops or resumes all tasks for want of a quorum.
	Suspend(suspended bool)
	// Drain stops the spouts' new messages.
	Drain()
	Activity() Activity
	// Freeze keeps the tasks as they are, unless it returns Busy.
	Freeze() Activity
	Thaw()
	// Stuck says which tasks have long been in one call, and is empty if none has.
	Stuck() string
	// Stop is the last call.
	Stop(End)
}

// Message is what workers tell each other. The first three fields make an
// announcement, which every receiver passes on.
type Message struct {
	Assignment *Assignment `json:",omitempty"`
	Draining   bool        `json:",omitempty"`
	End        *End        `json:",omitempty"`

	Report *Report `json:",omitempty"`
	Freeze *Freeze `json:",omitempty"`
}

// End is how a worker stops.
type End struct {
	Reason tracing.StopReason
	// Cause says why a run was aborted.
	Cause string `json:",omitempty"`
}

// Member is a live process that has recorded its start.
type Member struct {
	Process, Addr string
	Name          string
	MinWorkers    int
	Leaving       bool
}

// Config is a Machine's fixed facts.
type Config struct {
	// Self is the process, and Name its worker.
	Self, Name string
	// Components lists each component's task ids.
	Components [][]int
	Quorum     int
	// DrainTime is how long a drain may take before the run is aborted.
	DrainTime time.Duration
}

// Machine is one worker's part in steering a run.
type Machine struct {
	Config
	worker    Worker
	taskCount int

	members []Member // oldest first
	// arrived are the names of all members so far. The dead count towards MinWorkers:
	// one may have made the first assignment, and told nobody.
	arrived    map[string]bool
	begun      bool // MinWorkers holds nothing back any more
	assignment *Assignment
	quietUntil time.Time // no proposal before this
	suspended  bool
	drainBy    time.Time // zero unless draining
	drainAsked bool      // of the whole run, and not only for want of a successor
	// vanished are the members that went without leaving. They may still be running.
	vanished map[string]bool
	leaveBy  time.Time // zero unless leaving
	stopped  bool
	ending
}

// New returns a machine that has seen no members yet.
func New(config Config, worker Worker) *Machine {
	m := &Machine{Config: config, worker: worker}
	for _, tasks := range config.Components {
		m.taskCount += len(tasks)
	}
	m.reports, m.vanished, m.arrived = map[string]Report{}, map[string]bool{}, map[string]bool{}
	return m
}

// See takes the members that now seem alive, oldest first, this one among them.
func (m *Machine) See(members []Member, now time.Time) {
	if m.stopped {
		return
	}
	for _, member := range m.members {
		if !slices.ContainsFunc(members, func(other Member) bool { return other.Process == member.Process }) {
			m.quietUntil = time.Time{} // a death is news, not a disagreement
			if !member.Leaving {
				m.vanished[member.Process] = true
			}
		}
	}
	for _, member := range members {
		delete(m.vanished, member.Process)
		m.arrived[member.Name] = true
	}
	m.members = members
	m.steer(now)
}

// Begin says that some worker has had an assignment, so that no more are to be waited for.
func (m *Machine) Begin(now time.Time) {
	m.begun = true
	m.steer(now)
}

// muster returns how many workers have come, and how many the first assignment waits for.
func (m *Machine) muster() (come, wanted int) {
	for _, member := range m.members {
		if !m.begun {
			wanted = max(wanted, member.MinWorkers)
		}
	}
	return max(len(m.arrived), len(m.members)), wanted // names need not differ
}

// Tick lets time pass.
func (m *Machine) Tick(now time.Time) {
	m.steer(now)
	if !m.stopped && m.assignment != nil {
		m.watchForEnd(now)
	}
}

// Receive takes another worker's message.
func (m *Machine) Receive(from string, message Message, now time.Time) error {
	if m.stopped {
		return nil
	}
	if end := message.End; end != nil {
		// A drain that nobody asked for concerns only those who are leaving.
		if end.Reason != tracing.Drained || message.Draining || m.draining() {
			m.drainAsked = m.drainAsked || message.Draining
			m.Learn(*end)
		}
		return nil
	}
	if a := message.Assignment; a != nil && (m.assignment == nil || a.After(m.assignment.Version)) {
		if err := a.check(m.taskCount); err != nil {
			return err
		}
		m.quietUntil = now.Add(overruleDelay)
		m.adopt(a)
	}
	if message.Draining {
		m.Drain(now)
	}
	if m.stopped || m.assignment == nil {
		return nil
	}
	if message.Freeze != nil {
		m.obey(from, *message.Freeze, now)
	}
	if message.Report != nil {
		m.collect(from, *message.Report, now)
	}
	return nil
}

// Drain ends the run once the work in flight is done.
func (m *Machine) Drain(now time.Time) {
	if m.stopped || m.drainAsked {
		return
	}
	m.drainAsked = true
	m.drainHere(now)
	m.worker.Announce(m.announcement())
	m.steer(now)
}

func (m *Machine) drainHere(now time.Time) {
	if !m.draining() {
		m.drainBy = now.Add(m.DrainTime)
		m.worker.Drain()
	}
}

// Leave stops this worker once the others have taken its tasks. The caller also
// marks it as Leaving in everyone's view. If all are leaving, they drain the run.
func (m *Machine) Leave(now time.Time) {
	if m.leaveBy.IsZero() {
		m.leaveBy = now.Add(leaveTime)
	}
}

// Abort ends the run on every worker, now.
func (m *Machine) Abort(cause string) { m.Learn(End{Reason: tracing.Aborted, Cause: cause}) }

func (m *Machine) draining() bool { return !m.drainBy.IsZero() }

func (m *Machine) announcement() Message {
	return Message{Assignment: m.assignment, Draining: m.drainAsked}
}

func (m *Machine) steer(now time.Time) {
	if m.stopped || len(m.members) == 0 {
		return
	}
	staying := slices.DeleteFunc(slices.Clone(m.members), func(member Member) bool { return member.Leaving })
	if len(staying) == 0 {
		// Each sees this for itself. Told to others, it would end the run of those
		// who are only out of sight.
		m.drainHere(now)
	}
	// If all the others have left for good, no majority can be running elsewhere.
	alone := m.draining() && len(m.vanished) == 0 && m.assignment != nil
	if suspended := len(m.members) < m.Quorum && !alone; suspended != m.suspended {
		m.suspended = suspended
		m.worker.Suspend(suspended)
	}
	switch {
	case m.draining() && now.After(m.drainBy) && (now.After(m.drainBy.Add(witnessTime)) || m.worker.Stuck() != ""):
		m.abortDrain()
	case m.draining() && m.assignment == nil && m.members[0].Process == m.Self:
		m.Learn(End{Reason: tracing.Drained})
	case m.relieved(now) && len(staying) > 0, m.suspended && !m.leaveBy.IsZero():
		m.stop(End{Reason: tracing.Left})
	case len(staying) > 0:
		m.propose(staying, now)
	default:
		m.propose(m.members, now)
	}
}

func (m *Machine) abortDrain() {
	obstacle := "work was still in flight"
	if m.suspended {
		obstacle = "there was still no quorum"
	}
	cause := fmt.Sprintf("%s %s after the run was asked to end, so %s aborted it", obstacle, m.DrainTime, m.Name)
	if stuck := m.worker.Stuck(); stuck != "" {
		cause += "; " + stuck
	}
	m.Abort(cause)
}

func (m *Machine) relieved(now time.Time) bool {
	return !m.leaveBy.IsZero() && (m.assignment == nil || !m.assignment.includes(m.Self) || now.After(m.leaveBy))
}

// propose assigns the tasks to members, if that falls to this worker and they
// are not the hosts already.
func (m *Machine) propose(members []Member, now time.Time) {
	if m.members[0].Process != m.Self || m.suspended || now.Before(m.quietUntil) {
		return
	}
	if come, wanted := m.muster(); come < wanted {
		return
	}
	next := &Assignment{Version: Version{Epoch: 1, Proposer: m.Self}}
	changed := m.assignment == nil || len(m.assignment.Hosts) != len(members)
	for _, member := range members {
		changed = changed || !m.assignment.includes(member.Process)
		next.Hosts = append(next.Hosts, Host{Process: member.Process, Addr: member.Addr})
	}
	if !changed {
		return
	}
	if m.assignment != nil {
		next.Epoch = m.assignment.Epoch + 1
	}
	placeByName(m.Components, next.Hosts, m.assignment)
	m.adopt(next)
}

func (m *Machine) adopt(a *Assignment) {
	m.assignment, m.begun = a, true
	m.worker.Adopt(a, m.announcement())
	m.thaw()
	m.round, m.roundTime = nil, firstRoundTime
	clear(m.reports)
}

func (m *Machine) stop(end End) {
	m.stopped = true
	m.worker.Stop(end)
}
