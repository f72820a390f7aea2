package consumers

import (
	"bytes"
	"net"
	"regexp"
	"sync"
)

// network lies between the members and the brokers. It holds up all traffic of a member that is cut off.
type network struct {
	mu   sync.Mutex
	cuts map[string]*cut // by client id
}

type cut struct {
	healed chan struct{}
	// resets is set if what was held up is then lost, and does not arrive late.
	resets bool
}

func (n *network) cutOff(member string, resets bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.cuts[member] == nil {
		n.cuts[member] = &cut{make(chan struct{}), resets}
	}
}

func (n *network) heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.cuts {
		close(c.healed)
	}
	clear(n.cuts)
}

// passes waits while a member is cut off, and reports whether its connection lives on.
func (n *network) passes(member string) bool {
	n.mu.Lock()
	c := n.cuts[member]
	n.mu.Unlock()
	if c != nil {
		<-c.healed
	}
	return c == nil || !c.resets
}

func (n *network) listen(kind, address string) (net.Listener, error) {
	l, err := net.Listen(kind, address)
	return listener{l, n}, err
}

type listener struct {
	net.Listener
	network *network
}

var memberName = regexp.MustCompile(`member-\d\d`)

// Accept puts a pipe before the broker, which therefore never waits for a member.
func (l listener) Accept() (net.Conn, error) {
	outside, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	broker, inside := net.Pipe()
	go func() {
		first := make([]byte, 4096) // a connection's first request has the client's id
		n, _ := outside.Read(first)
		member := string(memberName.Find(first[:n]))
		go l.network.carry(member, inside, outside, nil)
		l.network.carry(member, outside, inside, first[:n])
	}()
	return piped{broker, outside.RemoteAddr()}, nil
}

type piped struct {
	net.Conn
	remote net.Addr
}

func (p piped) RemoteAddr() net.Addr { return p.remote }

func (n *network) carry(member string, from, to net.Conn, first []byte) {
	queue := make(chan []byte, 1024)
	queue <- first
	go func() {
		defer close(queue)
		for buffer := make([]byte, 1<<14); ; {
			size, err := from.Read(buffer)
			if err != nil {
				return
			}
			queue <- bytes.Clone(buffer[:size])
		}
	}()
	for data := range queue {
		if !n.passes(member) {
			break
		} else if _, err := to.Write(data); err != nil {
			break
		}
	}
	_, _ = from.Close(), to.Close()
}
