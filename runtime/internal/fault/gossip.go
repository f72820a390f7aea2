package fault

import (
	"log"
	"net"
	"time"

	"github.com/hashicorp/memberlist"
)

// Gossip subjects memberlist's transport to partitions, and is as silent in a pause.
func (n *Network) Gossip(addr *net.TCPAddr, log *log.Logger) (memberlist.Transport, int, error) {
	inner, port, err := n.Sockets.Gossip(addr, log)
	if err != nil {
		return nil, 0, err
	}
	g := &gossip{
		Transport: inner, network: n,
		packets: make(chan *memberlist.Packet), streams: make(chan net.Conn), closed: make(chan struct{}),
	}
	go filter(g, inner.PacketCh(), g.packets, func(*memberlist.Packet) {})
	go filter(g, inner.StreamCh(), g.streams, func(conn net.Conn) { _ = conn.Close() })
	return g, port, nil
}

func (g *gossip) silent() bool { return g.network.cutOff() || g.network.Pause.IsShut() }

type gossip struct {
	memberlist.Transport
	network *Network
	packets chan *memberlist.Packet
	streams chan net.Conn
	closed  chan struct{}
}

func filter[T any](g *gossip, in <-chan T, out chan<- T, discard func(T)) {
	for {
		select {
		case <-g.closed:
			return
		case item := <-in:
			if g.silent() {
				discard(item)
				continue
			}
			select {
			case out <- item:
			case <-g.closed:
				discard(item)
			}
		}
	}
}

func (g *gossip) PacketCh() <-chan *memberlist.Packet { return g.packets }
func (g *gossip) StreamCh() <-chan net.Conn           { return g.streams }

func (g *gossip) WriteTo(b []byte, addr string) (time.Time, error) {
	if g.silent() {
		return time.Now(), nil
	}
	return g.Transport.WriteTo(b, addr)
}

func (g *gossip) DialTimeout(addr string, timeout time.Duration) (net.Conn, error) {
	if g.silent() {
		return nil, errPartitioned
	}
	return g.Transport.DialTimeout(addr, timeout)
}

func (g *gossip) Shutdown() error {
	defer close(g.closed) // only afterwards, since the listeners wait for their reader
	return g.Transport.Shutdown()
}
