package assertions_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/spantest"
)

// The flaws that a model may have.
const (
	forgetsTuples = "a restore forgets which tuples were applied"
	acksEarly     = "acks go ahead of the store"
	goesBack      = "a restore takes an older revision"
	mergesWords   = "equal words of a line are taken for one"
	staleEarly    = "a message that is replayed is taken for finished"
	keepsOutputs  = "a repeat sends nothing"
	variesOutputs = "each attempt has other words"
)

// word is the nth tuple of a message at one bolt.
type word struct{ message, nth, digest int }

type parcel struct {
	emit, transfer *span
	word
	// passesOn is set if the bolt emits for it.
	passesOn bool
}

// memory is a revision: how often each word was truly counted, and which ones the engine remembers.
type memory struct {
	counted map[word]int
	knows   map[word]bool
}

func (m memory) clone() memory { return memory{maps.Clone(m.counted), maps.Clone(m.knows)} }

type modelTask struct {
	id, life    int
	keyed       bool
	process     *spantest.Process
	inbox, held []parcel
	now         memory
	stored      []memory
}

// model is an engine that splits lines and counts words, and knows what its state really holds.
type model struct {
	*stage
	random        *rand.Rand
	flaw          string
	lines         [][]int
	pending       []*span
	finished      []bool
	attempts      []int
	middle, count *modelTask
}

func newModel(random *rand.Rand, flaw string) *model { return newModelOf(random, flaw, 2) }

func newModelOf(random *rand.Rand, flaw string, lines int) *model {
	keyed := flaw == keepsOutputs || flaw != variesOutputs && random.IntN(2) == 0
	m := &model{stage: newStage(map[bool][]string{false: keyedSink, true: keyedBoth}[keyed]...), random: random, flaw: flaw}
	for range lines {
		m.lines = append(m.lines, []int{random.IntN(2), random.IntN(2)}[:1+random.IntN(2)])
	}
	m.pending, m.finished, m.attempts = make([]*span, len(m.lines)), make([]bool, len(m.lines)), make([]int, len(m.lines))
	m.middle, m.count = &modelTask{id: near, keyed: keyed, process: m.W1}, &modelTask{id: sink, keyed: true, process: m.W2}
	for _, task := range []*modelTask{m.middle, m.count} {
		task.stored = []memory{{map[word]int{}, map[word]bool{}}}
		m.begin(task)
	}
	return m
}

func (m *model) begin(task *modelTask) {
	if m.flaw == goesBack && len(task.stored) > 1 {
		task.stored = task.stored[:len(task.stored)-1]
	}
	if task.now = task.stored[len(task.stored)-1].clone(); m.flaw == forgetsTuples {
		clear(task.now.knows)
	}
	if task.life += 1 + m.random.IntN(2); task.keyed {
		task.process.Restore(task.id, task.life, len(task.stored)-1)
	}
}

// crash may come before a store, while it fails, or after it went through.
func (m *model) crash(task *modelTask) {
	// No span shows the outputs that were stored and never sent, so nothing could miss them.
	if when := m.random.IntN(3); when > 0 && task.keyed && (m.flaw != keepsOutputs || task == m.count) {
		if task.process.Store(task.id, len(task.stored)); when == 2 {
			task.stored = append(task.stored, task.now.clone())
		}
	}
	task.held = nil
	m.restart(task.process, task.id)
	m.begin(task)
}

// poll settles a message's attempt if that is acked or if it is to time out, and then replays it.
func (m *model) poll(message int, timesOut bool) {
	if root := m.pending[message]; root != nil {
		if _, acked, _ := (&naive{sound: m.Spans}).sumUp(root); !acked && !timesOut {
			return
		}
		m.finished[message], m.pending[message] = outcomeOf(m.settle(root)) == "acked", nil
	}
	if !m.finished[message] {
		m.pending[message] = m.Root(fmt.Sprint(message), near).Digest(1000 + message)
		m.middle.inbox = append(m.middle.inbox, parcel{emit: m.pending[message], word: word{message: message}})
		m.attempts[message]++
	}
}

func (m *model) take(task *modelTask, fails bool) {
	if len(task.inbox) == 0 {
		return
	}
	p := task.inbox[0]
	task.inbox, p.transfer = task.inbox[1:], task.process.Transfer(p.emit, task.id)
	if fails {
		task.process.Fail(p.transfer)
		return
	}
	identity, outcome := p.word, "applied"
	if m.flaw == mergesWords {
		identity.nth = 0
	}
	switch {
	case !task.keyed:
	case m.finished[p.message], m.flaw == staleEarly && m.attempts[p.message] > 1:
		outcome = "stale"
	case task.now.knows[identity]:
		outcome = "repeated"
	default:
		task.now.knows[identity] = true
		task.now.counted[word{message: p.message, nth: p.nth}]++
	}
	if task.keyed {
		task.process.Apply(p.transfer, outcome)
	}
	p.passesOn = task == m.middle && (outcome == "applied" || outcome == "repeated" && m.flaw != keepsOutputs)
	if task.held = append(task.held, p); m.flaw == acksEarly {
		m.release(task)
	}
}

func (m *model) flush(task *modelTask) {
	if task.keyed && !maps.Equal(task.now.counted, task.stored[len(task.stored)-1].counted) {
		task.process.Store(task.id, len(task.stored))
		task.stored = append(task.stored, task.now.clone())
	}
	m.release(task)
}

func (m *model) release(task *modelTask) {
	for _, p := range task.held {
		for nth, digest := range where(m.lines[p.message], func(int) bool { return p.passesOn }) {
			if m.flaw == variesOutputs {
				digest = len(m.Spans)
			}
			m.count.inbox = append(m.count.inbox, parcel{emit: m.W1.Emit(near, sink).Digest(digest).Anchor(p.transfer), word: word{p.message, nth, digest}})
		}
		task.process.Ack(p.transfer)
	}
	task.held = nil
}

func (m *model) drain() {
	for _, task := range []*modelTask{m.middle, m.count} {
		for len(task.inbox) > 0 {
			m.take(task, false)
		}
		m.flush(task)
	}
}

func (m *model) seeThrough(message int) {
	for !m.finished[message] {
		m.drain()
		m.poll(message, true)
	}
}

// run has faults for a while, and then sees every message through. It reports whether the counts are right.
func (m *model) run() (spans []*span, right bool) {
	for step := range 30 * (len(m.lines) - 1) {
		// The faults befall two messages at a time.
		for message := range step / 30 {
			m.seeThrough(message)
		}
		switch task, chance := pick(m.random, m.middle, m.count), m.random.IntN(20); {
		case chance < 4:
			m.poll(step/30+m.random.IntN(2), chance < 2)
		case chance < 14:
			m.take(task, chance == 4)
		case chance < 18:
			m.flush(task)
		default:
			m.crash(task)
		}
	}
	for slices.Contains(m.finished, false) || len(m.middle.inbox)+len(m.middle.held)+len(m.count.inbox)+len(m.count.held) > 0 {
		m.drain()
		for message := range m.lines {
			m.poll(message, true)
		}
	}
	right = true
	for message, line := range m.lines {
		for nth := range line {
			right = right && m.count.stored[len(m.count.stored)-1].counted[word{message: message, nth: nth}] == 1
		}
	}
	return m.End(), right
}

func TestOnlyRightCountsPass(t *testing.T) {
	for _, flaw := range []string{"", forgetsTuples, acksEarly, goesBack, mergesWords, staleEarly, keepsOutputs, variesOutputs} {
		wrong := 0
		for seed := range uint64(150) {
			spans, right := newModel(rand.New(rand.NewPCG(seed, 3)), flaw).run()
			result := verify(t, spans, options{})
			passed, blamed := result.Verdict == assertions.Pass, result.Verdict == assertions.Fail
			if passed && !right || flaw == "" && !passed || flaw == variesOutputs && blamed {
				t.Fatalf("seed %d with %q, whose counts are right: %t\n%s", seed, flaw, right, asText(t, result))
			}
			if !right {
				wrong++
			}
		}
		if (wrong == 0) != (flaw == "") {
			t.Errorf("with %q, %d runs had wrong counts", flaw, wrong)
		}
	}
}

func TestStateAgreesWithANaiveVerifier(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 4))
		spans, _ := newModel(random, pick(random, "", "", forgetsTuples, acksEarly, goesBack, mergesWords, staleEarly, keepsOutputs, variesOutputs)).run()
		if i := random.IntN(len(spans)); seed%2 == 0 && isOp(spans[i], "apply", "store", "restore") {
			spans = slices.Delete(spans, i, i+1)
		}
		if seed%8 != 0 {
			renumber(spans)
		}
		compareWithNaive(t, fmt.Sprint("seed ", seed), spans, seen)
	}
	for _, want := range []string{"pass", "!state-kept", "?state-kept", "!applied-once", "?applied-once"} {
		if !seen[want] {
			t.Errorf("no history gave %s", want)
		}
	}
}
