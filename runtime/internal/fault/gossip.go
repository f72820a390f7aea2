package fault

import (
	"net"
	"time"

	"github.com/hashicorp/memberlist"
)

// WrapGossip subjects memberlist's transport to the network's partitions.
func (n *Network) WrapGossip(inner memberlist.Transport) memberlist.Transport {
	g := &gossip{
		Transport: inner, network: n,
		packets: make(chan *memberlist.Packet), streams: make(chan net.Conn), closed: make(chan struct{}),
	}
	go filter(g, inner.PacketCh(), g.packets, func(*memberlist.Packet) {})
	go filter(g, inner.StreamCh(), g.streams, func(conn net.Conn) { _ = conn.Close() })
	return g
}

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
			if g.network.partitioned.Load() {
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
	if g.network.partitioned.Load() {
		return time.Now(), nil
	}
	return g.Transport.WriteTo(b, addr)
}

func (g *gossip) DialTimeout(addr string, timeout time.Duration) (net.Conn, error) {
	if g.network.partitioned.Load() {
		return nil, errPartitioned
	}
	return g.Transport.DialTimeout(addr, timeout)
}

func (g *gossip) Shutdown() error {
	defer close(g.closed) // only afterwards, since the listeners wait for their reader
	return g.Transport.Shutdown()
}
