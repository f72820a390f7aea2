package e2e

import (
	"io"
	"net"
	"strings"
	"testing"
)

// proxyHost is a second loopback address, for a worker to advertise.
const proxyHost = "127.0.0.2"

// tap forwards TCP and UDP from addr's port on proxyHost to the same on 127.0.0.1,
// and returns all that passes.
func (s *sandbox) tap(addr string) *output {
	_, port, err := net.SplitHostPort(addr)
	s.must(err)
	front, back, seen := net.JoinHostPort(proxyHost, port), net.JoinHostPort("127.0.0.1", port), &output{}
	streams, err := net.Listen("tcp", front)
	if err != nil {
		s.Skipf("this system has no second loopback address: %v", err)
	}
	s.Cleanup(func() { _ = streams.Close() })
	packets, err := net.ListenPacket("udp", front)
	s.must(err)
	s.Cleanup(func() { _ = packets.Close() })
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, io.TeeReader(from, seen))
		_ = to.Close()
	}
	go func() {
		for near, err := streams.Accept(); err == nil; near, err = streams.Accept() {
			if far, err := net.Dial("tcp", back); err == nil {
				go pour(near, far)
				go pour(far, near)
			} else {
				_ = near.Close()
			}
		}
	}()
	target, err := net.ResolveUDPAddr("udp", back)
	s.must(err)
	go func() {
		packet := make([]byte, 1<<16)
		for n, _, err := packets.ReadFrom(packet); err == nil; n, _, err = packets.ReadFrom(packet) {
			_, _ = seen.Write(packet[:n])
			_, _ = packets.WriteTo(packet[:n], target)
		}
	}()
	return seen
}

func TestKeyHidesTuplesAndGossip(t *testing.T) {
	t.Parallel()
	const value, run = "a-recognisable-value", "a-recognisable-run"
	for name, keyed := range map[string]bool{"with a key": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.write("input.txt", strings.Repeat(value+"\n", 20))
			file := s.write("lines.yaml", `
spouts:
  text: {use: lines, with: {path: input.txt}}
bolts:
  sink: {use: discard, parallelism: 2, inputs: [{from: text, grouping: all}]}
`)
			if keyed {
				s.env = append(s.env, "STORMPROOF_KEY="+sharedKey)
			}
			// Of two workers, the one with the lower name dials.
			b := s.byHand(file, "b", "--run", run, "--min-workers=2", "--advertise", proxyHost)
			started := s.awaitEvent("b", "started")
			gossip, tuples := s.tap(started.Gossip), s.tap(started.Links)
			s.byHand(file, "a", "--join", b.address()).exits(0)
			b.exits(0)
			s.proved("--strict")
			for text, wire := range map[string]string{value: tuples.String(), run: gossip.String()} {
				if shows := strings.Contains(wire, text); wire == "" || shows == keyed {
					t.Errorf("%q shows in %d bytes on the wire: %t", text, len(wire), shows)
				}
				s.wantKeyKept(wire)
			}
		})
	}
}
