package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// magic opens each side's hello, and names the protocol's version.
const magic = "stormproof link 2\n"

const maxHelloSize = 4096

type hello struct {
	From Identity
	To   string
	// Generation rises with each dial, so that a connection that waited in a
	// paused process's backlog cannot displace a newer one.
	Generation uint64
}

func writeHello(conn net.Conn, h hello) error {
	body, _ := json.Marshal(h) // plain data cannot fail
	_, err := conn.Write(append(le.AppendUint32([]byte(magic), uint32(len(body))), body...))
	return err
}

func (m *Mesh) readHello(conn net.Conn) (h hello, err error) {
	head := make([]byte, len(magic)+4)
	if _, err := io.ReadFull(conn, head); err != nil {
		return h, err
	}
	size := le.Uint32(head[len(magic):])
	if string(head[:len(magic)]) != magic || size > maxHelloSize {
		return h, errors.New("not a stormproof link")
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(conn, body); err != nil {
		return h, err
	}
	if err := json.Unmarshal(body, &h); err != nil {
		return h, err
	}
	if h.From.Run != m.self.Run || h.From.Topology != m.self.Topology || h.To != m.self.Process {
		return h, fmt.Errorf("it wants process %q of run %q", h.To, h.From.Run)
	}
	return h, nil
}

// shake runs a handshake, which ends with ctx or when it is overdue. It closes
// conn if that fails.
func (m *Mesh) shake(ctx context.Context, conn net.Conn, exchange func() error) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTime+m.Patience())
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	err := exchange()
	if !stop() && err == nil {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
	}
	return err
}

// dials reports whether from is the one of a pair that connects.
func dials(from, to string) bool { return from < to }

func (m *Mesh) dial(ctx context.Context, addr string, h hello) (net.Conn, error) {
	dialing, cancel := context.WithTimeout(ctx, handshakeTime+m.Patience())
	defer cancel()
	conn, err := m.access.Dial(dialing, addr)
	if err != nil {
		return nil, err
	}
	conn = m.access.Secure(conn, true)
	return conn, m.shake(ctx, conn, func() error {
		if err := writeHello(conn, h); err != nil {
			return err
		}
		_, err := m.readHello(conn)
		return err
	})
}

func (m *Mesh) admit(conn net.Conn) {
	var h hello
	err := m.shake(m.ctx, conn, func() (err error) {
		if h, err = m.readHello(conn); err != nil {
			return err
		}
		if !dials(h.From.Process, m.self.Process) {
			return fmt.Errorf("process %q is not the one to connect", h.From.Process)
		}
		return writeHello(conn, hello{From: m.self, To: h.From.Process, Generation: h.Generation})
	})
	if err != nil {
		m.handler.Broken(conn.RemoteAddr().String(), fmt.Errorf("connection refused: %w", err))
		return
	}
	m.Peer(h.From.Process).offer(conn, h.Generation)
}
