package sockets

import (
	"bytes"
	"context"
	"log"
	"net"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/memberlist"
)

// backlog is how many connections, and how many packets, wait at a port.
const backlog = 128

// Memory is a network of one host, on which only ports count. All its waits are
// on channels and timers, so virtual time can pass. The zero Memory is ready.
type Memory struct {
	mu       sync.Mutex
	ports    map[int]*port
	lastPort int
}

// port is a listener, and a transport for gossip.
type port struct {
	network *Memory
	addr    *net.TCPAddr
	streams chan net.Conn
	packets chan *memberlist.Packet
	closed  chan struct{}
}

// Listen takes a port.
func (m *Memory) Listen(addr *net.TCPAddr) (net.Listener, error) { return m.open(addr.Port) }

// Gossip takes a port.
func (m *Memory) Gossip(addr *net.TCPAddr, _ *log.Logger) (memberlist.Transport, int, error) {
	p, err := m.open(addr.Port)
	if err != nil {
		return nil, 0, err
	}
	return p, p.addr.Port, nil
}

func (m *Memory) open(number int) (*port, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if number == 0 {
		const firstFree = 32768
		m.lastPort = max(m.lastPort+1, firstFree)
		number = m.lastPort
	}
	if m.ports[number] != nil {
		return nil, syscall.EADDRINUSE
	}
	if m.ports == nil {
		m.ports = map[int]*port{}
	}
	m.ports[number] = &port{
		network: m, addr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: number},
		streams: make(chan net.Conn, backlog), packets: make(chan *memberlist.Packet, backlog), closed: make(chan struct{}),
	}
	return m.ports[number], nil
}

// find is called with mu held, and may return nil.
func (m *Memory) find(addr string) *port {
	_, text, _ := net.SplitHostPort(addr)
	number, _ := strconv.Atoi(text)
	return m.ports[number]
}

// Dial is answered at once, as a system's backlog would.
func (m *Memory) Dial(_ context.Context, addr string) (net.Conn, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.find(addr)
	if p == nil || len(p.streams) == backlog {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	ours, theirs := newPair(p.addr)
	p.streams <- theirs
	return ours, nil
}

func (p *port) Addr() net.Addr { return p.addr }

func (p *port) Accept() (net.Conn, error) {
	select {
	case c := <-p.streams:
		return c, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *port) Close() error {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	if p.network.ports[p.addr.Port] != p {
		return net.ErrClosed
	}
	delete(p.network.ports, p.addr.Port)
	close(p.closed)
	for {
		select {
		case c := <-p.streams:
			_ = c.Close() // it cannot fail
		default:
			return nil
		}
	}
}

func (p *port) Shutdown() error                     { return p.Close() }
func (p *port) PacketCh() <-chan *memberlist.Packet { return p.packets }
func (p *port) StreamCh() <-chan net.Conn           { return p.streams }

func (p *port) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return p.addr.IP, p.addr.Port, nil
}

func (p *port) DialTimeout(addr string, _ time.Duration) (net.Conn, error) {
	return p.network.Dial(context.Background(), addr)
}

// WriteTo loses a packet that nobody has room for, as UDP does.
func (p *port) WriteTo(b []byte, addr string) (time.Time, error) {
	p.network.mu.Lock()
	defer p.network.mu.Unlock()
	now := time.Now()
	if to := p.network.find(addr); to != nil && len(to.packets) < backlog {
		to.packets <- &memberlist.Packet{Buf: bytes.Clone(b), From: p.addr, Timestamp: now}
	}
	return now, nil
}
