package control

import (
	"time"

	"github.com/stormproof/stormproof/tracing"
)

// A run ends in two waves, led by the assignment's first host.
//
// In the first, hosts report when they fall idle. That proves nothing, since one
// may wake another. In the second, each host freezes if it is still idle. A frozen
// host confirms no more copies, and a host with an unconfirmed copy is not idle,
// so once all are frozen nothing is in flight anywhere. No global count is needed,
// which a crash would spoil.
const (
	reportInterval = 500 * time.Millisecond // reports may be lost
	// A round that runs out of time gives the next one twice as much, or a starved
	// run would never end.
	firstRoundTime   = time.Second
	longestRoundTime = time.Minute
	// A round is called off well before any host thaws of its own accord.
	freezeRounds = 3
)

// Activity is whether a worker has anything in flight. The least of all
// workers' is the run's.
type Activity int

// The kinds of activity.
const (
	Busy Activity = iota
	// Drained is idle, with a spout that was stopped before it ran out.
	Drained
	// Exhausted is idle, with no spout that has more to emit.
	Exhausted
)

// Report is a host's activity under an assignment.
type Report struct {
	Version  Version
	Activity Activity
	// Round is the Freeze that this answers, or 0.
	Round int64
}

// Freeze asks a host to freeze, or with Round 0 to thaw.
type Freeze struct {
	Version Version
	Round   int64
	// Time is how long the leader waits for the answers.
	Time time.Duration
}

type ending struct {
	reported    Report
	reportAgain time.Time
	thawAt      time.Time // zero unless frozen

	// The leader's.
	reports   map[string]Report
	rounds    int64
	round     *round
	roundTime time.Duration
}

type round struct {
	deadline time.Time
	frozen   map[string]Activity
}

func (m *Machine) leader() string { return m.assignment.Hosts[0].Process }

// tell sends a message, perhaps to this worker itself.
func (m *Machine) tell(process string, message Message, now time.Time) {
	if process == m.Self {
		_ = m.Receive(m.Self, message, now) // only an assignment can be refused
	} else {
		m.worker.Tell(process, message)
	}
}

func (m *Machine) watchForEnd(now time.Time) {
	if m.round != nil && now.After(m.round.deadline) {
		m.callOff(now)
	}
	if !m.thawAt.IsZero() && now.After(m.thawAt) {
		m.thaw()
	}
	report := Report{Version: m.assignment.Version, Activity: m.worker.Activity()}
	if report != m.reported || report.Activity != Busy && now.After(m.reportAgain) {
		m.reported, m.reportAgain = report, now.Add(reportInterval)
		m.tell(m.leader(), Message{Report: &report}, now)
	}
}

func (m *Machine) obey(leader string, order Freeze, now time.Time) {
	if order.Version != m.assignment.Version {
		return
	}
	m.thaw()
	if order.Round == 0 {
		return
	}
	report := Report{Version: order.Version, Round: order.Round, Activity: m.worker.Freeze()}
	if report.Activity != Busy {
		m.thawAt = now.Add(freezeRounds * max(order.Time, firstRoundTime))
	}
	m.tell(leader, Message{Report: &report}, now)
}

func (m *Machine) thaw() {
	m.reported = Report{} // the leader needs a new one
	if !m.thawAt.IsZero() {
		m.thawAt = time.Time{}
		m.worker.Thaw()
	}
}

func (m *Machine) collect(from string, report Report, now time.Time) {
	if report.Version != m.assignment.Version || m.leader() != m.Self || !m.assignment.includes(from) {
		return
	}
	m.reports[from] = report
	switch {
	case m.round == nil:
		m.freezeIfAllIdle(now)
	case report.Round != m.rounds:
	case report.Activity == Busy || now.After(m.round.deadline):
		m.callOff(now)
	default:
		m.round.frozen[from] = report.Activity
		m.endIfAllFrozen()
	}
}

func (m *Machine) freezeIfAllIdle(now time.Time) {
	for _, host := range m.assignment.Hosts {
		if m.reports[host.Process].Activity == Busy {
			return
		}
	}
	m.rounds++
	started := &round{deadline: now.Add(m.roundTime), frozen: map[string]Activity{}}
	m.round = started
	for _, host := range m.assignment.Hosts {
		if m.round == started {
			m.tell(host.Process, Message{Freeze: &Freeze{Version: m.assignment.Version, Round: m.rounds, Time: m.roundTime}}, now)
		}
	}
}

func (m *Machine) callOff(now time.Time) {
	if now.After(m.round.deadline) {
		m.roundTime = min(2*m.roundTime, longestRoundTime)
	}
	m.round = nil
	clear(m.reports)
	for _, host := range m.assignment.Hosts {
		m.tell(host.Process, Message{Freeze: &Freeze{Version: m.assignment.Version}}, now)
	}
}

func (m *Machine) endIfAllFrozen() {
	if len(m.round.frozen) < len(m.assignment.Hosts) {
		return
	}
	end := End{Reason: tracing.Finished}
	for _, activity := range m.round.frozen {
		if activity == Drained {
			end.Reason = tracing.Drained
		}
	}
	m.Learn(end)
}

// Learn stops this worker because the run has ended, and passes the news on. A
// worker that was cut off may still have work in flight, which others have done
// again: it only leaves.
func (m *Machine) Learn(end End) {
	if m.stopped {
		return
	}
	m.worker.Announce(Message{End: &end, Draining: m.drainAsked})
	if end.Reason != tracing.Aborted && m.thawAt.IsZero() && m.worker.Freeze() == Busy {
		end.Reason = tracing.Left
	}
	m.stop(end)
}
