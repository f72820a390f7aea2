package fault

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stormproof/stormproof/internal/sockets"
)

// slowness delays each read and each write on a slow worker's links.
const slowness = 100 * time.Millisecond

var errPartitioned = errors.New("cut off by an injected partition")

// Condition is the state of a worker's network.
type Condition struct{ Partitioned, Slow bool }

// Network stands between a worker and its sockets, so that a partition needs no
// firewall and no root. It begins healthy.
type Network struct {
	Sockets sockets.Network
	// Pause keeps the connections open and silent.
	Pause Gate

	partitioned, slow, dead atomic.Bool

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

// Kill is a partition that nothing ends.
func (n *Network) Kill() {
	n.dead.Store(true)
	n.Break()
	n.Pause.Open()
}

func (n *Network) cutOff() bool { return n.partitioned.Load() || n.dead.Load() }

// Break resets every link, losing whatever is in the sockets' buffers.
func (n *Network) Break() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for l := range n.links {
		l.reset()
	}
}

// Dial subjects a new connection to the network's faults.
func (n *Network) Dial(ctx context.Context, addr string) (net.Conn, error) {
	n.Pause.Pass()
	return n.adopt(n.Sockets.Dial(ctx, addr))
}

// Listen does so with those that are accepted.
func (n *Network) Listen(addr *net.TCPAddr) (net.Listener, error) {
	inner, err := n.Sockets.Listen(addr)
	return listener{inner, n}, err
}

type listener struct {
	net.Listener
	network *Network
}

func (l listener) Accept() (net.Conn, error) { return l.network.adopt(l.Listener.Accept()) }

func (n *Network) adopt(conn net.Conn, err error) (net.Conn, error) {
	if err != nil {
		return nil, err
	}
	l := &link{Conn: conn.(sockets.Conn), network: n}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.links == nil {
		n.links = map[*link]bool{}
	}
	if n.links[l] = true; n.cutOff() {
		l.reset()
	}
	return l, nil
}

type link struct {
	sockets.Conn
	network *Network
}

func (l *link) reset() {
	_ = l.SetLinger(0) // it may be closed already
	_ = l.Conn.Close()
}

func (l *link) delay() {
	if l.network.slow.Load() {
		time.Sleep(slowness)
	}
	l.network.Pause.Pass()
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

func (l *link) Close() error {
	l.network.mu.Lock()
	delete(l.network.links, l)
	l.network.mu.Unlock()
	return l.Conn.Close()
}
