package assertions_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// engine plays an engine that keeps the protocol, with marks, long waits, queues, crashes and moves.
type engine struct {
	*scene
	random   *rand.Rand
	launcher *spantest.Process
	workers  [2]*spantest.Process
	home     map[int]int
	queues   map[int][]queued
	pending  []*attempt
	// todo has the messages to send again, and committed is where a durable spout goes back to.
	todo            []int
	next, committed int
	finished        map[int]bool
	attempts        map[int]int

	storm, durable, freshIDs, positions, letters, untracked, loosens, silent, fails, upsets bool
}

type queued struct {
	emit *span
	tree *attempt // or nil
}

type attempt struct {
	root            *span
	message, copies int
	acks            []*span
	failed          bool
}

func eventfulRun(random *rand.Rand) []*span {
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	e := &engine{
		random: random, home: map[int]int{far: 1, sink: 1}, queues: map[int][]queued{}, finished: map[int]bool{}, attempts: map[int]int{},
		storm: oneIn(3), durable: oneIn(2), letters: oneIn(4), untracked: oneIn(8), loosens: oneIn(4), silent: oneIn(2), fails: oneIn(2), upsets: oneIn(2),
	}
	e.positions, e.freshIDs = e.durable && oneIn(2), !e.durable && oneIn(3)
	promises := pick(random, `"unique_ids": true`, `"durable": false`)
	if e.durable {
		promises = `"durable": true`
	} else if e.freshIDs {
		promises = `"own_replay": true`
	}
	if e.letters {
		promises += `, "dead_letter": "warmup"`
	}
	e.scene = spantest.NewBareScene(`"durable": true`, promises, `"tasks": [4]`, pick(random, `"tasks": [4]`, `"tasks": [4]`, `"tasks": [4], "stateful": true`))
	e.Spans = nil
	e.launcher = e.join("launcher")
	e.workers = [2]*spantest.Process{e.join("w1"), e.join("w2")}
	e.assign()
	e.wait(time.Second)
	for range 20 + random.IntN(100) {
		e.step()
	}
	for range 300 {
		if e.work(near); len(e.todo) > 0 {
			e.send()
		}
		e.work(far)
		e.work(sink)
		e.settle(len(e.queues[near])+len(e.queues[far])+len(e.queues[sink]) == 0)
	}
	ending := pick(random, "finished", "drained")
	e.workers[0].Stop(ending)
	e.workers[1].Stop(ending)
	e.launcher.Stop("left")
	skew := pick(random, 0, 0, 300*time.Millisecond, -300*time.Millisecond)
	for _, s := range e.Spans {
		if s.End += time.Second; s.Process[:2] == "w2" {
			s.End += skew
		}
	}
	return e.Spans
}

func (e *engine) join(name string) *spantest.Process {
	p := e.Join(name)
	if e.storm {
		p.Start.Set("lacks", []string{"receipts", "drops", "routing", "timers"})
	}
	if e.launcher != nil {
		p.Start.Set("peers", []string{e.launcher.ID})
	}
	return p
}

func (e *engine) host(task int) *spantest.Process { return e.workers[e.home[task]] }

func (e *engine) assign() {
	tasks := map[*spantest.Process][]int{}
	for task := spout; task <= sink; task++ {
		tasks[e.host(task)] = append(tasks[e.host(task)], task)
	}
	for _, p := range e.workers {
		if e.storm {
			p.Assign(map[*spantest.Process][]int{p: append([]int{}, tasks[p]...)})
		} else {
			p.Assign(tasks)
		}
	}
	if e.positions && len(e.pending) == 0 && e.next == e.committed {
		e.host(spout).Resume(e.committed)
	}
}

func (e *engine) wait(d time.Duration) {
	e.Now += d
	for _, p := range append(e.workers[:], e.launcher) {
		p.Record("mark", nil)
	}
}

func (e *engine) step() {
	switch n := e.random.IntN(40); {
	case n < 10:
		e.send()
	case n < 28:
		e.work(near + n%3)
	case n < 33:
		e.settle(e.fails && n == 32)
	case n < 39:
		e.wait(pick(e.random, time.Second, time.Second, 40*time.Second))
	case e.upsets:
		e.upset()
	}
}

func (e *engine) send() {
	message := e.next
	if len(e.todo) > 0 {
		message, e.todo = e.todo[0], e.todo[1:]
	} else {
		e.next++
	}
	task := near + message%2
	if e.attempts[message]++; e.letters && e.attempts[message] > 2 {
		task = sink
	}
	emit := e.host(spout).Emit(spout, task).Digest(message)
	if task == sink {
		emit.Set("stream", "warmup")
	}
	if e.untracked {
		e.queues[task] = append(e.queues[task], queued{emit, nil})
		return
	}
	if emit.Message(fmt.Sprint(message)); e.freshIDs {
		emit.Message(fmt.Sprint("tag", len(e.Spans)))
	} else if e.positions {
		emit.At(message)
	}
	tree := &attempt{root: emit, message: message, copies: 1}
	e.pending, e.queues[task] = append(e.pending, tree), append(e.queues[task], queued{emit, tree})
}

func (e *engine) work(task int) {
	if len(e.queues[task]) == 0 {
		return
	}
	p, in := e.host(task), e.queues[task][0]
	e.queues[task] = e.queues[task][1:]
	transfer := p.Transfer(in.emit, task)
	if task != sink {
		out := queued{p.Emit(task, sink), nil}
		if !e.loosens && in.tree != nil {
			out.tree, in.tree.copies = in.tree, in.tree.copies+1
			out.emit.Anchor(transfer)
		}
		e.queues[sink] = append(e.queues[sink], out)
	}
	switch {
	case in.tree == nil && e.silent:
	case in.tree == nil:
		p.Ack(transfer)
	case e.fails && e.random.IntN(6) == 0:
		p.Fail(transfer)
		in.tree.failed = true
	default:
		in.tree.acks = append(in.tree.acks, p.Ack(transfer))
	}
}

func (e *engine) settle(timeouts bool) {
	e.pending = slices.DeleteFunc(e.pending, func(a *attempt) bool {
		var settle *span
		switch p := e.host(spout); {
		case a.failed:
			settle, e.todo = p.Settle(a.root, "failed"), append(e.todo, a.message)
		case len(a.acks) == a.copies:
			settle, e.finished[a.message] = p.Settle(a.root, "acked", a.acks...), true
		case timeouts:
			e.wait(time.Second)
			settle, e.todo = p.Settle(a.root, "timed_out", a.acks...), append(e.todo, a.message)
		default:
			return false
		}
		if e.storm {
			settle.Set("receipt", nil)
		}
		return true
	})
	if from := e.committed; e.random.IntN(3) == 0 {
		for e.finished[e.committed] {
			e.committed++
		}
		if e.positions && e.committed > from {
			e.host(spout).Commit(e.committed)
		}
	}
}

// upset kills a worker or moves a bolt's task.
func (e *engine) upset() {
	old, victim := map[int]*spantest.Process{}, e.workers[e.random.IntN(2)]
	for task := spout; task <= sink; task++ {
		old[task] = e.host(task)
	}
	e.launcher.Record("fault", nil).Set("reason", "chaos").Set("process", victim.ID)
	if e.Now += time.Second; e.random.IntN(3) == 0 {
		task := near + e.random.IntN(3)
		e.home[task], victim = 1-e.home[task], nil
	} else {
		e.launcher.Reap(victim)
		at := slices.Index(e.workers[:], victim)
		e.workers[at] = e.join(fmt.Sprint("w", at+1))
	}
	if old[spout] == victim {
		if e.pending, e.todo = nil, nil; e.durable && !e.untracked {
			e.next, e.finished = e.committed, map[int]bool{}
		}
	}
	e.assign()
	for task := near; task <= sink; task++ {
		e.queues[task] = slices.DeleteFunc(e.queues[task], func(q queued) bool {
			for _, sender := range e.workers {
				if sender.ID == q.emit.Process && old[task] != e.host(task) && !e.storm {
					sender.Drop(q.emit, task, "moved")
				}
			}
			return old[task] != e.host(task) || victim != nil && q.emit.Process == victim.ID
		})
	}
}

// byTurns lets each process's spans come in order, but some far behind the others'.
func byTurns(random *rand.Rand, spans []*span) (batches [][]*span) {
	for size := 1 + random.IntN(100); len(spans) > 0; spans = spans[min(size, len(spans)):] {
		some := slices.Clone(spans[:min(size, len(spans))])
		for len(some) > 0 {
			process := pick(random, some...).Process
			mine := func(s *span) bool { return s.Process == process }
			batches, some = append(batches, where(some, mine)), slices.DeleteFunc(some, mine)
		}
	}
	return batches
}

// slowed gives a history a mark, and lets it last for longer than the patience.
func slowed(history func(*rand.Rand) ([]*span, bool)) func(*rand.Rand) []*span {
	return func(random *rand.Rand) []*span {
		spans, _ := history(random)
		mark := *spans[0]
		mark.Trace, mark.ID, mark.Attributes = 1, 1, map[string]any{"op": "mark", "seq": 0}
		spans = slices.Insert(spans, 1, &mark)
		renumber(spans)
		var now time.Duration
		step := pick(random, 100*time.Millisecond, time.Second)
		for _, s := range spans {
			now += step
			s.End += now
		}
		return spans
	}
}

func TestARunWithMarksIsJudgedAlikeAsItGoesOn(t *testing.T) {
	strict := options{Strict: true, ExcuseFaults: true, Allow: []string{"unanchored", "untracked", "late-acks", "overdue"}}
	for name, history := range map[string]func(*rand.Rand) []*span{
		"eventful": eventfulRun, "state": slowed(stateRun), "positions": slowed(rewindingRun), "consumers": slowed(groupRun),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outcomes := map[string]int{}
			for seed := range *windowSeeds {
				random := rand.New(rand.NewPCG(seed, 17))
				spans, records, opts := history(random), map[*span][]byte{}, pick(random, options{}, options{}, options{Strict: true}, strict)
				whole := verify(t, spans, opts)
				for _, window := range []int{1, 20} {
					batches := pick(random, byTurns(random, spans), inBatches(random, spans, false))
					result, failed, _ := watched(t, batches, records, assertions.InWindows(opts, window, pick(random, 0, window), roomy, 30*time.Second), pick(random, 1, 3))
					blurred := result.Runs[0].Blurred
					outcomes[fmt.Sprint(whole.Verdict, ", blurred ", blurred)]++
					switch {
					case failed && whole.Verdict != assertions.Fail:
						t.Errorf("seed %d, window %d: it failed on its way, and ends as %s", seed, window, fullGist(whole))
					case result.Verdict == assertions.Fail && whole.Account.Untracked.Open > 0 && result.Account.Untracked.Lost > whole.Account.Untracked.Lost && !blurred:
						// A copy was proved lost before its host crashed.
					case blurred && result.Verdict != assertions.Inconclusive && (result.Verdict != whole.Verdict || result.Verdict == assertions.Pass),
						!blurred && substance(result) != substance(whole):
						t.Errorf("seed %d, window %d:\n got %swant %s", seed, window, substance(result), substance(whole))
					}
				}
			}
			t.Log(outcomes)
		})
	}
}
