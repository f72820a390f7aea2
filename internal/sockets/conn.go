package sockets

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Bytes take between these to cross a Memory, so that a fault can find some under way.
const (
	leastLatency = 100 * time.Microsecond
	mostLatency  = 2 * time.Millisecond
)

// flow is one direction of a connection. A write never waits, as into a large buffer.
type flow struct {
	mu       sync.Mutex
	chunks   []chunk
	ended    bool  // nothing follows the chunks
	err      error // for the reader and the writer, at once
	deadline time.Time
	wake     chan struct{}
}

type chunk struct {
	data []byte
	due  time.Time
}

func (f *flow) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// take returns how long to wait if there is nothing yet, which is 0 for ever.
func (f *flow) take(b []byte) (n int, wait time.Duration, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	switch {
	case f.err != nil:
		return 0, 0, f.err
	case !f.deadline.IsZero() && !now.Before(f.deadline):
		return 0, 0, os.ErrDeadlineExceeded
	case len(f.chunks) == 0 && f.ended:
		return 0, 0, io.EOF
	}
	for n < len(b) && len(f.chunks) > 0 && !now.Before(f.chunks[0].due) {
		first := &f.chunks[0]
		taken := copy(b[n:], first.data)
		if n, first.data = n+taken, first.data[taken:]; len(first.data) == 0 {
			f.chunks = f.chunks[1:]
		}
	}
	until := f.deadline
	if len(f.chunks) > 0 && (until.IsZero() || f.chunks[0].due.Before(until)) {
		until = f.chunks[0].due
	}
	if !until.IsZero() {
		wait = until.Sub(now)
	}
	return n, wait, nil
}

type conn struct {
	in, out *flow
	addr    net.Addr
	resets  atomic.Bool
	timer   *time.Timer // of the reader
}

func newPair(addr net.Addr) (_, _ *conn) {
	a, b := &flow{wake: make(chan struct{}, 1)}, &flow{wake: make(chan struct{}, 1)}
	return &conn{in: a, out: b, addr: addr}, &conn{in: b, out: a, addr: addr}
}

func (c *conn) Read(b []byte) (int, error) {
	for {
		n, wait, err := c.in.take(b)
		switch {
		case n > 0 || err != nil || len(b) == 0:
			return n, err
		case wait == 0:
			<-c.in.wake
			continue
		case c.timer == nil:
			c.timer = time.NewTimer(wait)
		default:
			c.timer.Reset(wait)
		}
		select {
		case <-c.in.wake:
		case <-c.timer.C:
		}
	}
}

func (c *conn) Write(b []byte) (n int, err error) {
	c.out.change(func() {
		if c.out.err != nil || c.out.ended {
			err = &net.OpError{Op: "write", Net: "tcp", Err: syscall.EPIPE}
		} else if n = len(b); n > 0 {
			c.out.chunks = append(c.out.chunks, chunk{bytes.Clone(b), time.Now().Add(leastLatency + rand.N(mostLatency-leastLatency))})
		}
	})
	return n, err
}

func (c *conn) CloseWrite() error {
	c.out.change(func() { c.out.ended = true })
	return nil
}

func (c *conn) Close() error {
	c.in.change(func() { c.in.err, c.in.chunks = net.ErrClosed, nil })
	c.out.change(func() {
		if c.out.ended = true; c.resets.Load() && c.out.err == nil {
			c.out.err = &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
		}
	})
	return nil
}

func (c *conn) SetLinger(seconds int) error {
	c.resets.Store(seconds == 0)
	return nil
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.deadline = t })
	return nil
}

func (c *conn) SetDeadline(t time.Time) error    { return c.SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(time.Time) error { return nil }
func (c *conn) LocalAddr() net.Addr              { return c.addr }
func (c *conn) RemoteAddr() net.Addr             { return c.addr }
