package e2e

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// send connects to a worker's port, writes, and leaves the connection open.
func (s *sandbox) send(network, addr, data string) net.Conn {
	s.Helper()
	conn, err := net.Dial(network, addr)
	s.must(err)
	s.Cleanup(func() { _ = conn.Close() })
	s.must(conn.SetDeadline(time.Now().Add(patience)))
	_, _ = io.WriteString(conn, data) // the worker may hang up at the first byte
	return conn
}

// untilClosed returns what the worker wrote before it closed the connection.
func (s *sandbox) untilClosed(conn net.Conn) string {
	s.Helper()
	data, err := io.ReadAll(conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.Fatalf("%s keeps a bad connection open", conn.RemoteAddr())
	}
	return string(data)
}

const linkMagic = "stormproof link 2\n"

// hello returns what opens a link to a worker that has no key.
func (s *sandbox) hello(worker event) string {
	const askForMembers = "\x06\x80" // memberlist's push-pull, with nothing to push
	members := s.untilClosed(s.send("tcp", worker.Gossip, askForMembers))
	topology := regexp.MustCompile(`"topology":("\w+")`).FindStringSubmatch(members)
	if topology == nil {
		s.Fatalf("no topology in %q", members)
	}
	body := fmt.Sprintf(`{"From":{"Process":"0","Run":%q,"Topology":%s},"To":%q,"Generation":1}`, worker.Run, topology[1], worker.Process)
	return string(binary.LittleEndian.AppendUint32([]byte(linkMagic), uint32(len(body)))) + body
}

func TestBadBytesCloseOnlyTheirConnection(t *testing.T) {
	t.Parallel()
	const huge = "\xff\xff\xff\xff"
	noise := make([]byte, 4000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	strays := []string{
		"", "s", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", string(noise), strings.Repeat("\x00", 100),
		linkMagic + huge, "\x16\x03\x01\xff\xff", "\x0a" + huge, "\x06\x81\xa5Nodes\xce" + huge,
	}
	for name, keyed := range map[string]bool{"with a key": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			var flags []string
			if keyed {
				flags = append(flags, s.keyFlag())
			}
			a, b := s.pair(s.endless(), flags...)
			worker := s.awaitEvent("b", "started")
			var conns []net.Conn
			for _, stray := range strays {
				s.send("udp", worker.Gossip, stray)
				conns = append(conns, s.send("tcp", worker.Gossip, stray), s.send("tcp", worker.Links, stray))
			}
			if !keyed {
				conns = append(conns, s.send("tcp", worker.Links, s.hello(worker)+huge))
				s.await("the oversized frame in the log", func() bool {
					return slices.ContainsFunc(s.events("b", "link down"), func(e event) bool { return strings.Contains(e.Error, "over the limit") })
				})
			}
			for _, conn := range conns {
				s.untilClosed(conn)
			}
			s.awaitTuples("a", "b")
			s.send("tcp", worker.Links, "") // still half open as the run ends
			if assignments := s.events("b", "assigned"); len(assignments) != 1 || len(s.events("a", "link down")) > 0 {
				t.Errorf("the run was disturbed: %d assignments, and %v", len(assignments), s.events("a", "link down"))
			}
			for _, p := range []*process{a, b} {
				p.ctrlC()
				p.exits(0)
			}
			b.says("The run drained")
			s.wantEveryValue(s.proved().Totals.Messages)
		})
	}
}
