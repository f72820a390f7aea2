package engine

import (
	"context"
	"net"
	"sync"
)

// Guard has a connection to the outside share the worker's pause and its death.
func (t *Task) Guard(conn net.Conn) net.Conn { return guarded{conn, t.worker} }

type guarded struct {
	net.Conn
	worker *Worker
}

func (g guarded) Read(b []byte) (int, error) {
	n, err := g.Conn.Read(b)
	if !g.worker.mayCall() {
		return 0, net.ErrClosed
	}
	return n, err
}

func (g guarded) Write(b []byte) (int, error) {
	if !g.worker.mayCall() {
		return 0, net.ErrClosed
	}
	return g.Conn.Write(b)
}

// AfterKill calls release once Kill has ended the worker.
func (t *Task) AfterKill(release func()) (stop func()) {
	forget := context.AfterFunc(t.worker.crash.context(), release)
	return func() { forget() }
}

// crashNotice is a context that ends at a kill. The zero value is ready.
type crashNotice struct {
	once   sync.Once
	ctx    context.Context
	cancel context.CancelFunc
}

func (c *crashNotice) context() context.Context {
	c.once.Do(func() { c.ctx, c.cancel = context.WithCancel(context.Background()) })
	return c.ctx
}

func (c *crashNotice) declare() {
	c.context()
	c.cancel()
}
