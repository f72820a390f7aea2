package kafkatest

import (
	"bytes"
	"math/rand/v2"
	"net"
	"time"
)

// listen hides from kfake that a connection has ended. It starts a member's session timer only
// with an answer that it could send, so one that died while joining would keep its partitions for ever.
func (b *Broker) listen(_, _ string) (net.Listener, error) {
	inner, err := b.network.Listen(&net.TCPAddr{})
	return listener{inner, b.running.Done()}, err
}

type listener struct {
	net.Listener
	stopped <-chan struct{}
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return lingering{conn, l.stopped}, err
}

type lingering struct {
	net.Conn
	stopped <-chan struct{}
}

func (c lingering) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if err != nil {
		<-c.stopped
	}
	// kfake reads a request's size, and then its body, which begins with its key. Its own SleepControl can stop virtual time.
	const sizeBytes, fetchKey, longestDelay = 4, "\x00\x01", 60 * time.Millisecond
	if n > sizeBytes && bytes.HasPrefix(b, []byte(fetchKey)) && !bytes.Contains(b[:n], []byte(ownRack)) {
		time.Sleep(rand.N(longestDelay))
	}
	return n, err
}

func (c lingering) Write(b []byte) (int, error) {
	_, _ = c.Conn.Write(b)
	return len(b), nil
}
