package core

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/tracing"
)

// To take a shared lock or wake a goroutine costs more than to handle a tuple. So
// a task that is about to do more keeps its spans and their effects to itself.
const (
	// heaviestBatch bounds a batch: an answer weighs 1, and a copy or a credit its cost.
	heaviestBatch = credit.Size / 2
	// oldestBatch bounds the delay, also if the task's code blocks.
	oldestBatch = 500 * time.Microsecond
)

// batch is what a task has done that nobody else knows yet. Its slot's lock guards it.
type batch struct {
	spans   *tracing.Batch
	parcels []*parcel // by task id; nil for a task that was never sent anything
	filled  []*parcel
	credits []owedCredit
	weight  int64

	timer  *time.Timer
	timing atomic.Bool // is read without the lock
	since  int64

	// overdrawn are the parcels whose window was overdrawn when last looked at.
	overdrawn []*parcel
	// flooded is a task in a cycle that is past credit.CycleLimit, or 0.
	flooded int
}

// parcel is a batch's copies for one bolt task, or its answers for one spout task.
type parcel struct {
	task    int
	copies  []cargo.Copy
	answers []acker.Answer
	// backward marks the edge that closes a cycle. It never waits, so that no wait is circular.
	backward bool
	window   *credit.Window // of the last commit
	// cost is that of copies, and load that on the window when last looked at.
	cost, load int64
}

type owedCredit struct {
	to cargo.Sender
	cargo.Credit
}

func (b *batch) parcelFor(task int) *parcel {
	if task >= len(b.parcels) {
		b.parcels = append(b.parcels, make([]*parcel, task+1-len(b.parcels))...)
	}
	p := b.parcels[task]
	if p == nil {
		p = &parcel{task: task}
		b.parcels[task] = p
	}
	if len(p.copies)+len(p.answers) == 0 {
		b.filled = append(b.filled, p)
	}
	return p
}

func (b *batch) addCopy(c *cargo.Copy, backward bool) {
	p, cost := b.parcelFor(c.Target), c.Cost()
	p.copies, p.cost, p.backward = append(p.copies, *c), p.cost+cost, backward
	if b.weight += cost; !backward && p.load+p.cost > credit.Size && p.window != nil {
		if p.load = p.window.Load(); p.load+p.cost > credit.Size {
			b.weight = heaviestBatch // so that a lone sender overdraws by no more than an emit
		}
	}
}

func (b *batch) addAnswer(answer acker.Answer) {
	p := b.parcelFor(answer.Spout)
	p.answers = append(p.answers, answer)
	b.weight++
}

func (b *batch) tellTrees(trees []acker.Tree, kind acker.Kind) {
	for _, tree := range trees {
		b.addAnswer(acker.Answer{Kind: kind, Spout: tree.Spout, Root: tree.Root})
	}
}

func (b *batch) addCredit(a *Arrival) {
	if n := len(b.credits); n == 0 || b.credits[n-1].to != a.Sender {
		b.credits = append(b.credits, owedCredit{to: a.Sender})
	}
	b.credits[len(b.credits)-1].Add(&a.Copy)
	b.weight += a.Cost() - 1 // the answer is counted
}

// commitUnless ends a step whose span has the time now.
func (s *slot) commitUnless(moreToCome bool, now int64) {
	switch timing := s.timing.Load(); {
	case !moreToCome, s.weight >= heaviestBatch, timing && now-s.since > int64(oldestBatch):
		s.commit()
	case timing:
	default:
		s.timing.Store(true)
		if s.since = now; s.timer == nil {
			s.timer = time.AfterFunc(oldestBatch, s.commitOverdue)
		} else {
			s.timer.Reset(oldestBatch)
		}
	}
}

func (s *slot) commitOverdue() {
	s.core.pause.Pass()
	s.mu.Lock()
	s.commitAndUnlock()
}

func (s *slot) commitAndUnlock() {
	s.commit()
	s.mu.Unlock()
}

// commit numbers the batch's spans, and then releases their effects. It comes before every wait of the task.
func (s *slot) commit() {
	if s.spans == nil {
		return
	}
	if s.timing.Load() {
		s.timing.Store(false)
		// A busy spout settles its roots itself, and so shares neither its lock nor its cache.
		if s.timer.Stop(); s.spout != nil {
			s.spout.applyAnswers()
		}
	}
	s.spans.Commit()
	for _, owed := range s.credits {
		owed.to.Credit(owed.Credit)
	}
	for _, p := range s.filled {
		if len(p.answers) > 0 {
			s.core.answer(p.task, p.answers)
			p.answers = p.answers[:0]
		} else {
			s.send(p)
		}
	}
	clear(s.credits)
	s.credits, s.filled, s.weight = s.credits[:0], s.filled[:0], 0
}

func (s *slot) send(p *parcel) {
	if peer := s.core.peerOf(p.task); peer != nil {
		p.window, p.load = peer.Send(p.copies)
	} else {
		inbox := s.core.slots[p.task].inbox
		p.window, p.load = &inbox.window, inbox.window.Charge(p.cost)
		inbox.deliver(inbox, p.copies)
	}
	clear(p.copies)
	p.copies, p.cost = p.copies[:0], 0
	switch {
	case p.backward && p.load > credit.CycleLimit:
		s.flooded = p.task
	case !p.backward && p.load > credit.Size && !slices.Contains(s.overdrawn, p):
		s.overdrawn = append(s.overdrawn, p)
	}
}

// debt is what an emit must do about full windows, once it holds no lock.
type debt struct {
	windows []fullWindow
	flooded int
}

type fullWindow struct {
	*credit.Window
	task int
}

// debt also has what was overdrawn by a commit that no emit made. It is nil if there is none.
func (s *slot) debt() *debt {
	if len(s.overdrawn) == 0 && s.flooded == 0 {
		return nil
	}
	s.commit()
	owed := &debt{flooded: s.flooded}
	s.overdrawn, s.flooded = slices.DeleteFunc(s.overdrawn, func(p *parcel) bool { return p.window.Load() <= credit.Size }), 0
	for _, p := range s.overdrawn {
		owed.windows = append(owed.windows, fullWindow{p.window, p.task})
	}
	return owed
}
