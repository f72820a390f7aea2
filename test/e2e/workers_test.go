package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// child finds a running worker of this `worker up`. It skips the test where there is no /proc.
func (p *process) child(name string) *os.Process {
	p.s.Helper()
	child := p.childWith("--name=" + name)
	if child == nil {
		p.s.Fatalf("%s has no worker %s", p.cmd, name)
	}
	return child
}

// childWith returns the child process that has this argument, or nil.
func (p *process) childWith(arg string) *os.Process {
	p.s.Helper()
	folders, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	if len(folders) == 0 {
		p.s.Skip("finding a worker's process needs /proc")
	}
	for _, folder := range folders {
		status, _ := os.ReadFile(folder + "/status") // a process may exit meanwhile
		if !strings.Contains(string(status), "\nPPid:\t"+strconv.Itoa(p.cmd.Process.Pid)+"\n") {
			continue
		}
		args, _ := os.ReadFile(folder + "/cmdline")
		if slices.Contains(strings.Split(string(args), "\x00"), arg) {
			pid, err := strconv.Atoi(filepath.Base(folder))
			p.s.must(err)
			child, err := os.FindProcess(pid)
			p.s.must(err)
			p.s.Cleanup(func() { _ = child.Kill() }) // it is still there only if the test failed
			return child
		}
	}
	return nil
}

// address waits for a `worker run` to say where others can join it.
func (p *process) address() string {
	p.s.Helper()
	const lead = "Others can --join "
	_, rest, _ := strings.Cut(p.says(lead).stderr.String(), lead)
	return strings.Fields(rest)[0]
}
