package link

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/runtime/internal/credit"
	"github.com/stormproof/stormproof/tracing"
)

// firstComplaint is the silence after which a link that cannot be made is reported.
const firstComplaint = 3 * time.Second

// Peer is the link to one other process, across any number of connections.
// Sending never blocks.
type Peer struct {
	mesh        *Mesh
	process     string
	wake        chan struct{}
	unaccounted atomic.Int64 // copies neither confirmed nor reported lost
	assigned    atomic.Bool
	lastHeard   atomic.Int64
	severed     atomic.Bool // its last connection ended or was refused
	// answersHeard counts the peer's answers, so that repeats can be skipped.
	answersHeard atomic.Uint64
	// complainAt is the silence after which run next reports that it cannot connect.
	complainAt time.Duration

	mu           sync.Mutex
	contact      Contact
	interrupt    context.CancelFunc // ends the present wait for a connection
	offered      net.Conn           // accepted, and not yet in use
	generation   uint64
	session      *Session
	announcement []byte
	unannounced  bool // no connection has taken the announcement
	dismissed    bool
	frames       []byte         // copies and control messages, not yet written
	targets      []*target      // by task id; nil until a copy is sent
	answers      []acker.Answer // not known to have arrived
	firstAnswer  uint64         // the number of answers[0]
}

// target is what is outstanding for one of the peer's tasks.
type target struct {
	window      credit.Window
	unconfirmed []unconfirmed // oldest first
}

type unconfirmed struct {
	emit  tracing.Span
	trees []acker.Tree
	cost  int64
}

func newPeer(m *Mesh, process string) *Peer {
	p := &Peer{
		mesh: m, process: process, wake: make(chan struct{}, 1), complainAt: firstComplaint,
		interrupt: func() {}, announcement: m.announcement,
	}
	p.lastHeard.Store(m.health.now())
	return p
}

// encodings are buffers for Send, so that it encodes under no lock.
var encodings = sync.Pool{New: func() any { return new([]byte) }}

// Send queues copies for one task. It returns that task's window and the load on it.
func (p *Peer) Send(copies []cargo.Copy) (*credit.Window, int64) {
	buffer, task := encodings.Get().(*[]byte), copies[0].Target
	defer encodings.Put(buffer)
	*buffer = (*buffer)[:0]
	for i := range copies {
		*buffer = appendCopy(*buffer, &copies[i])
	}
	defer nudge(p.wake)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.targets = reaching(p.targets, task); p.targets[task] == nil {
		p.targets[task] = &target{}
	}
	t := p.targets[task]
	var total int64
	for i := range copies {
		c := &copies[i]
		cost := c.Cost()
		t.unconfirmed, total = append(t.unconfirmed, unconfirmed{emit: c.Emit, trees: c.Trees, cost: cost}), total+cost
	}
	p.unaccounted.Add(int64(len(copies)))
	p.frames = append(p.frames, *buffer...)
	return &t.window, t.window.Charge(total)
}

// reaching returns a list that is long enough to have this index.
func reaching[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return append(list, make([]T, index+1-len(list))...)
}

// Answer queues answers for the peer's roots.
func (p *Peer) Answer(answers []acker.Answer) {
	p.mu.Lock()
	p.answers = append(p.answers, answers...)
	p.mu.Unlock()
	nudge(p.wake)
}

// Tell sends a control message if the link is up. It may be lost.
func (p *Peer) Tell(message []byte) {
	p.mu.Lock()
	if p.session != nil {
		p.frames = appendControl(p.frames, message)
	}
	p.mu.Unlock()
	nudge(p.wake)
}

func (p *Peer) announce(message []byte) {
	p.mu.Lock()
	p.announcement, p.unannounced = message, true
	if p.session != nil {
		p.session.announced = false
	}
	p.mu.Unlock()
	nudge(p.wake)
}

// Dismiss says that the peer is stopping, so that Close need not wait for it.
func (p *Peer) Dismiss() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dismissed = true
}

func (p *Peer) informed() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.unannounced || p.dismissed || p.contact.Addr == ""
}

func (p *Peer) confirm(task, count int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if task >= len(p.targets) || p.targets[task] == nil || count > len(p.targets[task].unconfirmed) {
		return fmt.Errorf("credit for %d copies that task %d was never sent", count, task)
	}
	t := p.targets[task]
	var cost int64
	for i := range t.unconfirmed[:count] {
		cost += t.unconfirmed[i].cost
	}
	t.unconfirmed = dropFirst(t.unconfirmed, count)
	t.window.Release(cost)
	p.unaccounted.Add(-int64(count))
	return nil
}

// forgetAnswers drops the answers numbered below end. The caller holds p.mu.
func (p *Peer) forgetAnswers(end uint64) {
	if end > p.firstAnswer {
		count := min(end-p.firstAnswer, uint64(len(p.answers)))
		p.answers = dropFirst(p.answers, int(count))
		p.firstAnswer += count
	}
}

// dropFirst removes a queue's first n items, keeping its array when that is cheap.
func dropFirst[T any](queue []T, n int) []T {
	if len(queue) > 4*n {
		return queue[n:]
	}
	return queue[:copy(queue, queue[n:])]
}

const always, unlessAssigned = false, true

// loseUnconfirmed gives up every outstanding copy, written or not.
func (p *Peer) loseUnconfirmed(spareIfAssigned bool) {
	var lost []cargo.Copy
	costs := map[*target]int64{}
	p.mu.Lock()
	if spareIfAssigned && p.contact.Assigned {
		p.mu.Unlock()
		return
	}
	for task, t := range p.targets {
		if t == nil {
			continue
		}
		for _, u := range t.unconfirmed {
			lost, costs[t] = append(lost, cargo.Copy{Target: task, Emit: u.emit, Trees: u.trees}), costs[t]+u.cost
		}
		t.unconfirmed = nil
	}
	p.frames = nil
	p.mu.Unlock()
	if len(lost) > 0 {
		p.mesh.handler.Lost(lost)
	}
	for t, cost := range costs {
		t.window.Release(cost)
	}
	p.unaccounted.Add(-int64(len(lost)))
}
