// Package link carries copies, answers and control messages between workers,
// over one TCP connection for each pair.
//
// A copy is never sent twice. Its host returns a credit once the copy's transfer
// or drop is in the journal; if the connection ends first, the sender reports the
// copy as lost before it connects again. Answers are numbered and do get sent
// again, so that a broken connection costs no tree a timeout.
package link

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

// Handler is the worker behind a Mesh. One peer's calls come one at a time, in
// order. None may wait for a task, since that would hold up the whole link.
type Handler interface {
	// Copies takes copies that have arrived. Each must be passed to
	// from.Credit in time, unless the worker stops. An error ends the session.
	Copies(from *Session, copies []cargo.Copy) error
	Answers(answers []acker.Answer)
	Control(from string, message []byte) error
	// Lost takes copies that will never be confirmed. They have only Target, Emit and Trees.
	Lost(copies []cargo.Copy)
	// Flush hands every recorded span to the operating system. It is called
	// between collecting a batch of frames and writing it to a socket.
	Flush()
	// Broken tells why a connection ended, was refused or cannot be made.
	Broken(peer string, err error)
}

// Identity is what a process shows in a handshake.
type Identity struct {
	Process, Run, Topology string
}

// Contact is a process to keep a link with.
type Contact struct {
	Addr string
	// Assigned is true if copies may be routed to it. They wait while its link is
	// down; those for any other process are lost.
	Assigned bool
}

// Access is how a mesh gets its connections. It owns the Listener.
type Access struct {
	net.Listener
	Dial func(ctx context.Context, addr string) (net.Conn, error)
	// Secure takes each new connection, before anything is said on it.
	Secure func(conn net.Conn, dialed bool) net.Conn
}

// Mesh is one process's links.
type Mesh struct {
	self    Identity
	handler Handler
	access  Access
	health  health
	ctx     context.Context // ends when Close is called
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu           sync.Mutex // before any Peer.mu
	peers        map[string]*Peer
	announcement []byte
}

// NewMesh returns a mesh with no links.
func NewMesh(self Identity, access Access, handler Handler) *Mesh {
	m := &Mesh{self: self, handler: handler, access: access, peers: map[string]*Peer{}}
	m.health.start()
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

// Serve starts accepting connections.
func (m *Mesh) Serve() {
	m.running.Go(func() {
		for m.ctx.Err() == nil {
			conn, err := m.access.Accept()
			if err != nil {
				pause(m.ctx, redialDelay) // out of file descriptors, or closed
				continue
			}
			m.running.Go(func() { m.admit(m.access.Secure(conn, false)) })
		}
	})
}

// Peer returns the link to a process, whether or not it is up. A peer is never
// forgotten, since a process that seemed dead may come back.
func (m *Mesh) Peer(process string) *Peer {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.peers[process]
	if p == nil {
		p = newPeer(m, process)
		m.peers[process] = p
		if m.ctx.Err() == nil {
			m.running.Go(p.run)
		}
	}
	return p
}

// Keep sets the processes to be linked with, and cuts the links to any others.
func (m *Mesh) Keep(contacts map[string]Contact) {
	m.health.pace(len(contacts))
	for process := range contacts {
		m.Peer(process)
	}
	m.eachPeer(func(p *Peer) { p.setContact(contacts[p.process]) })
}

// Announce sends a control message to every peer, ahead of any copy sent later,
// and again on each new connection. It replaces the announcement before.
func (m *Mesh) Announce(message []byte) {
	m.mu.Lock()
	m.announcement = message
	m.mu.Unlock()
	m.eachPeer(func(p *Peer) { p.announce(message) })
}

// Confirmed reports whether every copy that was sent is accounted for.
func (m *Mesh) Confirmed() bool {
	confirmed := true
	m.eachPeer(func(p *Peer) { confirmed = confirmed && p.unaccounted.Load() == 0 })
	return confirmed
}

// Close sends what is waiting, ends every link and reports unconfirmed copies as
// lost. It first gives links that are down a moment to come up for the last
// announcement. The handler is not called after it returns.
func (m *Mesh) Close() {
	for deadline := time.Now().Add(farewellTime); !m.allInformed() && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	m.mu.Lock()
	m.cancel()
	m.mu.Unlock()
	_ = m.access.Close()
	impatience := time.AfterFunc(farewellTime, func() { m.eachPeer((*Peer).cut) })
	defer impatience.Stop()
	m.running.Wait()
}

func (m *Mesh) allInformed() bool {
	informed := true
	m.eachPeer(func(p *Peer) { informed = informed && p.informed() })
	return informed
}

func (m *Mesh) eachPeer(visit func(*Peer)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.peers {
		visit(p)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// nudge wakes whoever waits on a channel of capacity 1.
func nudge(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
