package sockets

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestTheTwinsBehaveAlike(t *testing.T) {
	for name, network := range map[string]Network{"system": System{}, "memory": &Memory{}} {
		t.Run(name, func(t *testing.T) {
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			listener, err := network.Listen(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			must(err)
			connect := func() (_, _ Conn) {
				dialed, err := network.Dial(t.Context(), listener.Addr().String())
				must(err)
				accepted, err := listener.Accept()
				must(err)
				t.Cleanup(func() { _, _ = dialed.Close(), accepted.Close() })
				return dialed.(Conn), accepted.(Conn)
			}
			wantFromRead := func(c Conn, want error) {
				t.Helper()
				if _, err := c.Read(make([]byte, 1)); !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			}

			a, b := connect()
			for _, part := range []string{"in ", "order"} {
				_, err = io.WriteString(a, part)
				must(err)
			}
			must(a.CloseWrite())
			if got, err := io.ReadAll(b); string(got) != "in order" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
			must(a.SetReadDeadline(time.Now().Add(time.Millisecond)))
			wantFromRead(a, os.ErrDeadlineExceeded)

			a, b = connect()
			must(errors.Join(a.SetLinger(0), a.Close()))
			wantFromRead(a, net.ErrClosed)
			wantFromRead(b, syscall.ECONNRESET)

			must(listener.Close())
			if _, err := network.Dial(t.Context(), listener.Addr().String()); !errors.Is(err, syscall.ECONNREFUSED) {
				t.Errorf("got %v from a closed port", err)
			}
		})
	}
}
