//go:build ci

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// host is a namespace that has no name. It lasts as long as its processes, so a
// test that is cut short leaves nothing to remove.
type host struct {
	s         *sandbox
	kind, pid string
	name, ip  string
}

// namespace makes one of this kind, which is a flag of unshare and nsenter.
func (s *sandbox) namespace(kind string) *host {
	s.Helper()
	if os.Geteuid() != 0 {
		s.Fatal("making namespaces needs root")
	}
	holder := s.start("unshare", kind, "sh", "-c", "echo entered; while kill -0 $PPID; do sleep 1; done").says("entered")
	return &host{s: s, kind: kind, pid: strconv.Itoa(holder.cmd.Process.Pid)}
}

func (h *host) start(args ...string) *process {
	return h.s.start("nsenter", append([]string{"--target", h.pid, h.kind}, args...)...)
}

func (h *host) run(format string, args ...any) {
	h.s.Helper()
	h.start("sh", "-ec", fmt.Sprintf(format, args...)).exits(0)
}

func (h *host) worker(args ...string) *process {
	return h.start(append([]string{filepath.Join(bin, "worker")}, args...)...)
}

// network makes hosts that reach each other, and nothing else, through a bridge
// in a further namespace.
func (s *sandbox) network(names ...string) (hosts []*host) {
	s.Helper()
	for _, program := range []string{"ip", "nft"} {
		_, err := exec.LookPath(program)
		s.must(err)
	}
	bridge := s.namespace("--net")
	bridge.run("ip link add name bridge0 up type bridge")
	for i, name := range names {
		h := s.namespace("--net")
		h.name, h.ip = name, fmt.Sprintf("10.77.0.%d", i+1)
		bridge.run("ip link add name port%d up master bridge0 type veth peer name eth0 netns %s", i, h.pid)
		h.run("ip link set lo up; ip address add %s/24 dev eth0; ip link set eth0 up", h.ip)
		hosts = append(hosts, h)
	}
	return hosts
}

// ignore drops, without a word, every packet from the others.
func (h *host) ignore(others ...*host) {
	var ips []string
	for _, other := range others {
		ips = append(ips, other.ip)
	}
	h.run("nft 'table ip partition { chain input { type filter hook input priority 0; ip saddr { %s } drop; }; }'", strings.Join(ips, ", "))
}

func (h *host) heal() { h.run("nft delete table ip partition") }
