package link

import (
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/sockets"
	"github.com/stormproof/stormproof/runtime/internal/acker"
	"github.com/stormproof/stormproof/runtime/internal/cargo"
	"github.com/stormproof/stormproof/tracing"
)

// side is one process, which notes what its mesh tells it.
type side struct {
	*Mesh
	t *testing.T

	mu       sync.Mutex
	events   []string
	answers  []uint64
	withhold bool // credit
}

func newSide(t *testing.T, process string) *side {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &side{t: t}
	s.Mesh = NewMesh(Identity{Process: process, Run: "r", Topology: "t"}, Access{listener, sockets.System{}.Dial, func(conn net.Conn, _ bool) net.Conn { return conn }}, s)
	s.Serve()
	t.Cleanup(s.Close)
	return s
}

func (s *side) contact() map[string]Contact {
	return map[string]Contact{s.self.Process: {Addr: s.access.Addr().String(), Assigned: true}}
}

func pair(t *testing.T) (a, b *side) {
	a, b = newSide(t, "a"), newSide(t, "b")
	a.Keep(b.contact())
	b.Keep(a.contact())
	return a, b
}

func (s *side) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, fmt.Sprintf(format, args...))
}

func (s *side) Copies(from *Session, copies []cargo.Copy) error {
	for _, c := range copies {
		s.note("copy %d", c.Emit.ID)
		if !s.holds(func() bool { return s.withhold }) {
			from.Credit(c.Credit())
		}
	}
	return nil
}

func (s *side) Answers(answers []acker.Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, answer := range answers {
		s.answers = append(s.answers, answer.Root)
	}
}

func (s *side) Lost(copies []cargo.Copy) {
	for _, c := range copies {
		s.note("lost %d", c.Emit.ID)
	}
}

func (s *side) Control(_ string, message []byte) error { s.note("%s", message); return nil }
func (s *side) Flush()                                 {}
func (s *side) Broken(string, error)                   {}

func (s *side) holds(condition func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return condition()
}

func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *side) expect(want ...string) {
	s.t.Helper()
	await(s.t, fmt.Sprint(want), func() bool { return s.holds(func() bool { return len(s.events) >= len(want) }) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.events, want) {
		s.t.Fatalf("%s saw %q, want %q", s.self.Process, s.events, want)
	}
}

func TestCopiesWaitForTheLinkAndFollowTheAnnouncement(t *testing.T) {
	a, b := newSide(t, "a"), newSide(t, "b")
	b.Keep(a.contact())
	b.Announce([]byte("assignment"))
	b.Peer("a").Send([]cargo.Copy{{Emit: tracing.Span{ID: 1}}})
	if b.Confirmed() {
		t.Error("a copy that was never written counts as confirmed")
	}
	a.Keep(b.contact())
	a.expect("assignment", "copy 1")
	await(t, "the credit", b.Confirmed)
	b.expect()
}

func TestBreakLosesUnconfirmedCopiesAndSendsNoneAgain(t *testing.T) {
	a, b := pair(t)
	a.Peer("b").Send([]cargo.Copy{{Emit: tracing.Span{ID: 1}}})
	await(t, "the credit", a.Confirmed)
	b.holds(func() bool { b.withhold = true; return true })
	a.Peer("b").Send([]cargo.Copy{{Emit: tracing.Span{ID: 2}}})
	b.expect("copy 1", "copy 2")

	b.Peer("a").cut()
	a.expect("lost 2")
	a.Peer("b").Send([]cargo.Copy{{Emit: tracing.Span{ID: 3}}})
	b.expect("copy 1", "copy 2", "copy 3")
}

func TestCopiesForAProcessThatIsNoLongerAssignedAreLost(t *testing.T) {
	b := newSide(t, "b")
	b.Keep(map[string]Contact{"a": {Addr: "never dialed", Assigned: true}})
	b.Peer("a").Send([]cargo.Copy{{Emit: tracing.Span{ID: 1}}})
	b.Keep(nil)
	b.expect("lost 1")
	await(t, "nothing outstanding", b.Confirmed)
}

func TestAnswersArriveOnceAndInOrderAcrossBreaks(t *testing.T) {
	a, b := pair(t)
	const count, burst = 20_000, 2_500
	for root := range uint64(count) {
		a.Peer("b").Answer([]acker.Answer{{Root: root}})
		if root%burst == burst-1 {
			await(t, "a part of the burst", func() bool { return b.holds(func() bool { return len(b.answers) > int(root)-burst+1 }) })
			b.Peer("a").cut()
		}
	}
	await(t, "all answers", func() bool { return b.holds(func() bool { return len(b.answers) >= count }) })
	b.Close()
	for i, root := range b.answers {
		if root != uint64(i) {
			t.Fatalf("answer %d is for root %d", i, root)
		}
	}
}

func TestCloseDeliversTheLastAnnouncement(t *testing.T) {
	a, b := pair(t)
	a.Announce([]byte("the end"))
	a.Close()
	b.expect("the end")
}

func TestBadConnectionIsClosedAndNothingElse(t *testing.T) {
	a, b := pair(t)
	a.Peer("b").Send([]cargo.Copy{{Emit: tracing.Span{ID: 0}}})
	b.expect("copy 0")
	before := a.Peer("b").generationNow()
	greet := func(run string) func(net.Conn) error {
		return func(conn net.Conn) error {
			return writeHello(conn, hello{From: Identity{Process: "a2", Run: run, Topology: "t"}, To: "b", Generation: uint64(time.Now().UnixNano())})
		}
	}
	for name, c := range map[string]struct {
		greeting func(net.Conn) error
		bytes    []byte
	}{
		"stray bytes":        {bytes: []byte("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")},
		"half open":          {bytes: []byte(magic[:5])},
		"another run":        {greeting: greet("other")},
		"oversized frame":    {greeting: greet("r"), bytes: []byte{255, 255, 255, 255}},
		"unknown frame":      {greeting: greet("r"), bytes: []byte{1, 0, 0, 0, 99}},
		"credit for nothing": {greeting: greet("r"), bytes: appendCredit(nil, 1, 1)},
	} {
		conn, err := net.Dial("tcp", b.access.Addr().String())
		if err == nil && c.greeting != nil {
			err = c.greeting(conn)
		}
		if err != nil {
			t.Fatal(err)
		}
		_, _ = conn.Write(c.bytes)
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		_, err = io.Copy(io.Discard, conn)
		if timeout, ok := err.(net.Error); ok && timeout.Timeout() {
			t.Errorf("%s: the connection stayed open", name)
		}
		_ = conn.Close()
	}
	a.Peer("b").Send([]cargo.Copy{{Emit: tracing.Span{ID: 1}}})
	b.expect("copy 0", "copy 1")
	a.expect()
	if generation := a.Peer("b").generationNow(); generation != before {
		t.Error("the good link was dialed again")
	}
}

func (p *Peer) generationNow() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.generation
}

func TestBeingAssignedDoesNotCutADialShort(t *testing.T) {
	a, b := newSide(t, "a"), newSide(t, "b")
	slow, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = slow.Close() }()
	a.Keep(map[string]Contact{"b": {Addr: slow.Addr().String()}})
	conn, err := slow.Accept()
	if err != nil {
		t.Fatal(err)
	}
	a.Keep(map[string]Contact{"b": {Addr: slow.Addr().String(), Assigned: true}})
	b.Keep(a.contact())
	b.Peer("a").Send([]cargo.Copy{{Emit: tracing.Span{ID: 1}}})
	b.admit(conn)
	a.expect("copy 1")
}
