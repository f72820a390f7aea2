package runtime

import (
	"net"

	"github.com/stormproof/stormproof/runtime/internal/core"
)

// guarded is a connection to the outside that shares its worker's pause and its death.
type guarded struct {
	net.Conn
	task *core.Task
}

func (g guarded) Read(b []byte) (int, error) {
	n, err := g.Conn.Read(b)
	if !g.task.Alive() {
		return 0, net.ErrClosed
	}
	return n, err
}

func (g guarded) Write(b []byte) (int, error) {
	if !g.task.Alive() {
		return 0, net.ErrClosed
	}
	return g.Conn.Write(b)
}
