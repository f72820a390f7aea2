package fault

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// slowness delays each read and each write on a slow worker's links.
const slowness = 100 * time.Millisecond

var errPartitioned = errors.New("cut off by an injected partition")

// Condition is the state of a worker's network.
type Condition struct{ Partitioned, Slow bool }

// Network stands between a worker and its sockets, so that a partition needs no
// firewall and no root. The zero Network is healthy.
type Network struct {
	partitioned, slow atomic.Bool

	mu    sync.Mutex
	links map[*link]bool
}

// Set changes the network's condition. A partition resets the links, and
// refuses new ones.
func (n *Network) Set(c Condition) {
	n.slow.Store(c.Slow)
	if n.partitioned.Store(c.Partitioned); c.Partitioned {
		n.Break()
	}
}

// Break resets every link, losing whatever is in the sockets' buffers.
func (n *Network) Break() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for l := range n.links {
		l.reset()
	}
}

// WrapLink subjects a TCP connection to the network's faults.
func (n *Network) WrapLink(conn net.Conn) net.Conn {
	l := &link{Conn: conn, network: n}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.links == nil {
		n.links = map[*link]bool{}
	}
	if n.links[l] = true; n.partitioned.Load() {
		l.reset()
	}
	return l
}

type link struct {
	net.Conn
	network *Network
}

func (l *link) reset() {
	_ = l.Conn.(*net.TCPConn).SetLinger(0) // it may be closed already
	_ = l.Conn.Close()
}

func (l *link) delay() {
	if l.network.slow.Load() {
		time.Sleep(slowness)
	}
}

func (l *link) Read(b []byte) (int, error) {
	defer l.delay()
	return l.Conn.Read(b)
}

func (l *link) Write(b []byte) (int, error) {
	if len(b) > 0 {
		l.delay()
	}
	return l.Conn.Write(b)
}

func (l *link) CloseWrite() error { return l.Conn.(*net.TCPConn).CloseWrite() }

func (l *link) Close() error {
	l.network.mu.Lock()
	delete(l.network.links, l)
	l.network.mu.Unlock()
	return l.Conn.Close()
}
