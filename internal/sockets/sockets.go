// Package sockets is the one place where workers open sockets. [Memory] is its
// twin for virtual time.
package sockets

import (
	"context"
	"log"
	"net"

	"github.com/hashicorp/memberlist"
)

// Network opens sockets. Port 0 is any free one.
type Network interface {
	Listen(addr *net.TCPAddr) (net.Listener, error)
	Dial(ctx context.Context, addr string) (net.Conn, error)
	// Gossip listens for streams and packets on one port, which it returns.
	Gossip(addr *net.TCPAddr, log *log.Logger) (memberlist.Transport, int, error)
}

// Conn is what a Network's connections can do.
type Conn interface {
	net.Conn
	CloseWrite() error
	// SetLinger with 0 has Close reset the connection.
	SetLinger(seconds int) error
}

// System is the operating system's network.
type System struct{}

// Listen listens by TCP.
func (System) Listen(addr *net.TCPAddr) (net.Listener, error) { return net.ListenTCP("tcp", addr) }

// Dial connects by TCP.
func (System) Dial(ctx context.Context, addr string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", addr)
}

// Gossip listens by TCP and UDP.
func (System) Gossip(addr *net.TCPAddr, log *log.Logger) (memberlist.Transport, int, error) {
	const tries = 10 // a free TCP port's UDP twin may be taken
	config := &memberlist.NetTransportConfig{BindAddrs: []string{addr.IP.String()}, BindPort: addr.Port, Logger: log}
	for try := 1; ; try++ {
		transport, err := memberlist.NewNetTransport(config)
		if err == nil {
			return transport, transport.GetAutoBindPort(), nil
		}
		if addr.Port != 0 || try == tries {
			return nil, 0, err
		}
	}
}
