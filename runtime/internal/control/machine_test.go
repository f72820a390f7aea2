package control

import (
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/tracing"
)

// world runs machines over a simulated network and clock.
type world struct {
	t       *testing.T
	now     time.Time
	nodes   map[string]*node
	names   []string
	mail    []func()
	deliver func(from, to string) bool
}

type node struct {
	*Machine
	world             *world
	tasks             []int
	activity          Activity
	frozen, suspended bool
	draining          bool
	stuck             string
	end               *End
	onFreeze          func()
}

func newWorld(t *testing.T, quorum int, names ...string) *world {
	w := &world{t: t, now: time.Unix(1, 0), nodes: map[string]*node{}, names: names, deliver: func(_, _ string) bool { return true }}
	for _, name := range names {
		n := &node{world: w, onFreeze: func() {}}
		n.Machine = New(Config{Self: name, Name: name, Components: [][]int{{1, 2, 3}}, Quorum: quorum, DrainTime: time.Minute}, fake{n})
		w.nodes[name] = n
	}
	return w
}

// see gives each of the named the view of just them.
func (w *world) see(names ...string) {
	var members []Member
	for _, name := range names {
		members = append(members, Member{Process: name, Name: name, Leaving: !w.nodes[name].leaveBy.IsZero()})
	}
	for _, name := range names {
		w.nodes[name].See(members, w.now)
		fake{w.nodes[name]}.Announce(w.nodes[name].announcement()) // as a new connection would
	}
}

func (w *world) pass(d time.Duration) {
	for end := w.now.Add(d); w.now.Before(end); w.now = w.now.Add(TickInterval) {
		for _, name := range w.names {
			w.nodes[name].Tick(w.now)
		}
		for ; len(w.mail) > 0; w.mail = w.mail[1:] {
			w.mail[0]()
		}
	}
}

func (w *world) expectTasks(want ...[]int) {
	w.t.Helper()
	for i, name := range w.names {
		if got := w.nodes[name].tasks; !slices.Equal(got, want[i]) {
			w.t.Errorf("%s has tasks %v, want %v", name, got, want[i])
		}
	}
}

func (w *world) expectEnds(want ...tracing.StopReason) {
	w.t.Helper()
	for i, name := range w.names {
		var got tracing.StopReason
		if end := w.nodes[name].end; end != nil {
			got = end.Reason
		}
		if got != want[i] {
			w.t.Errorf("%s ended %q, want %q", name, got, want[i])
		}
	}
}

func (w *world) isolate(name string) {
	w.deliver = func(from, to string) bool { return from != name && to != name }
}

type fake struct{ *node }

func (f fake) Adopt(a *Assignment, announcement Message) {
	f.tasks = nil
	if i := slices.IndexFunc(a.Hosts, func(h Host) bool { return h.Process == f.Self }); i >= 0 {
		f.tasks = a.Hosts[i].Tasks
	}
	f.Announce(announcement)
}

func (f fake) Announce(m Message) {
	for _, name := range f.world.names {
		if name != f.Self {
			f.Tell(name, m)
		}
	}
}

func (f fake) Tell(to string, m Message) {
	if w := f.world; w.deliver(f.Self, to) {
		w.mail = append(w.mail, func() {
			if err := w.nodes[to].Receive(f.Self, m, w.now); err != nil {
				w.t.Error(err)
			}
		})
	}
}

func (f fake) Suspend(suspended bool) { f.suspended = suspended }
func (f fake) Drain()                 { f.draining = true }
func (f fake) Activity() Activity     { return f.activity }
func (f fake) Stuck() string          { return f.stuck }
func (f fake) Thaw()                  { f.frozen = false }
func (f fake) Stop(end End)           { f.end = &end }

func (f fake) Freeze() Activity {
	f.onFreeze()
	f.frozen = f.activity != Busy
	return f.activity
}

func running(t *testing.T, quorum int) *world {
	w := newWorld(t, quorum, "a", "b", "c")
	w.see("a", "b", "c")
	w.pass(time.Second)
	w.expectTasks([]int{1}, []int{2}, []int{3})
	return w
}

func (w *world) set(activity Activity, names ...string) {
	for _, name := range names {
		w.nodes[name].activity = activity
	}
}

// Storm's testRebalance: nothing moves until more workers are there, and then three
// tasks spread from one worker to three.
func TestStormRebalance(t *testing.T) {
	w := newWorld(t, 0, "a", "b", "c")
	w.see("a")
	w.pass(time.Minute)
	w.expectTasks([]int{1, 2, 3}, nil, nil)
	w.see("a", "b", "c")
	w.pass(time.Second)
	w.expectTasks([]int{1}, []int{2}, []int{3})
}

// Storm's testReassignment: a dead worker's task moves, and the others' stay.
func TestStormReassignment(t *testing.T) {
	w := running(t, 0)
	w.isolate("a")
	w.see("b", "c")
	w.pass(TickInterval)
	w.expectTasks([]int{1}, []int{1, 2}, []int{3})
}

func TestFirstAssignmentWaitsForMinWorkers(t *testing.T) {
	w := newWorld(t, 0, "a", "b")
	w.nodes["a"].See([]Member{{Process: "a"}, {Process: "b", MinWorkers: 3}}, w.now)
	w.pass(time.Minute)
	w.expectTasks(nil, nil)
}

func TestBothSidesOfAPartitionRunAndThenAgree(t *testing.T) {
	w := running(t, 0)
	w.isolate("c")
	w.see("a", "b")
	w.see("c")
	w.pass(time.Second)
	w.expectTasks([]int{1, 3}, []int{2}, []int{1, 2, 3})
	w.isolate("")
	w.see("a", "b", "c")
	w.pass(2 * time.Second)
	for _, n := range w.nodes {
		if len(n.tasks) != 1 || n.assignment != w.nodes["a"].assignment {
			t.Errorf("%s has tasks %v under %v", n.Self, n.tasks, n.assignment.Version)
		}
	}
}

func TestMinorityIsSuspendedAndProposesNothing(t *testing.T) {
	w := running(t, 2)
	w.isolate("a")
	w.see("a")
	w.see("b", "c")
	w.pass(time.Second)
	w.expectTasks([]int{1}, []int{1, 2}, []int{3})
	if !w.nodes["a"].suspended || w.nodes["b"].suspended {
		t.Error("want only the minority suspended")
	}
}

func TestRunEndsOnlyWhenAllAreIdleAtOnce(t *testing.T) {
	w := running(t, 0)
	w.set(Exhausted, "a", "b")
	w.pass(time.Minute)
	w.expectEnds("", "", "")

	// c reports that it is idle, but has work again by the time it is to freeze.
	w.set(Exhausted, "c")
	w.nodes["c"].onFreeze = func() { w.set(Busy, "c") }
	w.pass(time.Second)
	w.expectEnds("", "", "")
	if w.nodes["a"].frozen || w.nodes["b"].frozen {
		t.Error("a refusal left the others frozen")
	}

	w.nodes["c"].onFreeze = func() {}
	w.set(Exhausted, "c")
	w.pass(time.Second)
	w.expectEnds(tracing.Finished, tracing.Finished, tracing.Finished)
}

func TestFrozenWorkerThawsWhenItsLeaderFallsSilent(t *testing.T) {
	w := running(t, 0)
	w.set(Exhausted, "a", "b", "c")
	w.nodes["b"].onFreeze = func() { w.isolate("a") }
	w.pass(2 * TickInterval)
	if !w.nodes["b"].frozen {
		t.Fatal("b did not freeze")
	}
	w.pass(2 * freezeRounds * firstRoundTime)
	if w.expectEnds("", "", ""); w.nodes["b"].frozen {
		t.Error("b is still frozen")
	}
}

func TestOneUnfinishedSpoutMakesTheEndDrained(t *testing.T) {
	w := running(t, 0)
	w.nodes["c"].Drain(w.now)
	w.pass(TickInterval)
	if !w.nodes["a"].draining || !w.nodes["b"].draining {
		t.Error("the drain did not spread")
	}
	w.set(Exhausted, "a", "c")
	w.set(Drained, "b")
	w.pass(time.Second)
	w.expectEnds(tracing.Drained, tracing.Drained, tracing.Drained)
}

func TestBusyWorkerOnlyLeavesWhenOthersHaveFinished(t *testing.T) {
	w := running(t, 0)
	w.isolate("c")
	w.nodes["c"].Learn(End{Reason: tracing.Finished})
	w.expectEnds("", "", tracing.Left)
}

func TestLeaverGoesOnceRelievedAndTheLastOnesDrain(t *testing.T) {
	w := running(t, 0)
	w.nodes["a"].Leave(w.now)
	w.see("a", "b", "c")
	w.pass(time.Second)
	w.expectEnds(tracing.Left, "", "")
	w.nodes["b"].Leave(w.now)
	w.nodes["c"].Leave(w.now)
	w.see("b", "c")
	w.pass(2 * leaveTime)
	w.expectEnds(tracing.Left, "", "")
	w.set(Drained, "b", "c")
	w.pass(time.Second)
	w.expectEnds(tracing.Left, tracing.Drained, tracing.Drained)
}

func TestLeaverThatIsCutOffDrainsNobodyElse(t *testing.T) {
	w := running(t, 0)
	w.isolate("c")
	w.nodes["c"].Leave(w.now)
	w.see("c")
	w.pass(time.Second)
	w.isolate("")
	w.see("a", "b", "c")
	w.pass(2 * time.Second)
	if w.expectEnds("", "", tracing.Left); w.nodes["a"].draining || w.nodes["b"].draining {
		t.Error("the others drain")
	}
}

func TestBelowQuorumWorkersDrainOnlyIfAllOthersLeft(t *testing.T) {
	w := running(t, 2)
	w.isolate("c")
	w.nodes["c"].Leave(w.now)
	w.see("c")
	w.expectEnds("", "", tracing.Left)

	w = running(t, 3)
	w.nodes["a"].Leave(w.now)
	w.see("a", "b", "c")
	w.pass(time.Second)
	if w.see("b", "c"); !w.nodes["b"].suspended {
		t.Fatal("two run with a quorum of three")
	}
	w.nodes["b"].Drain(w.now)
	w.pass(time.Second)
	if w.nodes["b"].suspended || w.nodes["c"].suspended {
		t.Error("they cannot drain")
	}
}

func TestAssignmentThatMissesATaskIsRefused(t *testing.T) {
	w := newWorld(t, 0, "a")
	broken := &Assignment{Version: Version{Epoch: 9}, Hosts: []Host{{Process: "a", Tasks: []int{1, 2, 99}}}}
	if err := w.nodes["a"].Receive("b", Message{Assignment: broken}, w.now); err == nil {
		t.Error("it was accepted")
	}
	w.expectTasks(nil)
}

func TestOverdueDrainIsAbortedByTheWorkerThatKnowsWhy(t *testing.T) {
	w := newWorld(t, 0, "a", "b")
	w.see("a", "b")
	w.pass(time.Second)
	w.nodes["b"].stuck = "feed was stuck"
	w.nodes["a"].Drain(w.now)
	w.pass(2 * time.Minute)
	for name, n := range w.nodes {
		if want := (End{tracing.Aborted, "work was still in flight 1m0s after the run was asked to end, so b aborted it; feed was stuck"}); *n.end != want {
			t.Errorf("%s ended %+v", name, *n.end)
		}
	}
}

func TestSurvivorsGoOnIfTheFirstAssignmentDiesWithItsProposer(t *testing.T) {
	a, b, c := Member{Process: "a", Name: "a", MinWorkers: 3}, Member{Process: "b", Name: "b", MinWorkers: 3}, Member{Process: "c", Name: "c"}
	for name, live := range map[string]func(*node, time.Time){
		"b saw all three":           func(n *node, now time.Time) { n.See([]Member{a, b, c}, now) },
		"b saw them in turn":        func(n *node, now time.Time) { n.See([]Member{a, b}, now) },
		"b is told by its launcher": func(n *node, now time.Time) { n.Begin(now) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, "b", "c")
			live(w.nodes["b"], w.now)
			w.nodes["b"].See([]Member{b, c}, w.now)
			w.pass(time.Second)
			w.expectTasks([]int{1, 3}, []int{2})
		})
	}
}

func TestRestartedWorkerCountsOnce(t *testing.T) {
	w := newWorld(t, 0, "a")
	for _, process := range []string{"b1", "b2"} {
		w.nodes["a"].See([]Member{{Process: "a", Name: "a", MinWorkers: 3}, {Process: process, Name: "b"}}, w.now)
	}
	w.expectTasks(nil)
	if got := w.nodes["a"].WaitsFor().Text; got != "waiting for workers: 2 of 3 have come" {
		t.Errorf("it says %q", got)
	}
}

func TestRunEndsThoughEveryMessageTakesSeconds(t *testing.T) {
	w := running(t, 0)
	w.set(Exhausted, "a", "b", "c")
	for range 100 {
		sent := w.mail
		w.mail, w.now = nil, w.now.Add(3*time.Second)
		for _, deliver := range sent {
			deliver()
		}
		for _, name := range w.names {
			w.nodes[name].Tick(w.now)
		}
	}
	w.expectEnds(tracing.Finished, tracing.Finished, tracing.Finished)
}
