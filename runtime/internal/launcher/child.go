package launcher

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

// child is one worker process. Only the launcher's own goroutine touches it.
type child struct {
	name    string
	process string
	cmd     *exec.Cmd
	orders  chan order
	last    report
	heard   time.Time // of last
	exited  bool

	killed, restart bool           // by a fault
	afflictions     map[string]int // the faults in progress, by kind
}

// event is a child's report or, without one, its exit.
type event struct {
	child  *child
	report *report
}

func (l *launch) spawn(name string, seeds []string) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	process := rundir.NewProcess(name)
	args := []string{
		"run", "--" + TetherFlag + "=" + process, "--name=" + name, "--run=" + l.run, "--out=" + string(l.dir),
		"--recorder=" + l.Recorder, "--drain-timeout=" + l.DrainTime.String(),
	}
	if l.assigned {
		args = append(args, "--join-timeout=1s")
	} else {
		args = append(args, "--min-workers="+strconv.Itoa(l.Workers))
	}
	if l.Storage.Compress != "" {
		args = append(args, "--compress="+l.Storage.Compress)
	}
	if l.Storage.RotateBytes > 0 {
		args = append(args, fmt.Sprintf("--rotate=%dB", l.Storage.RotateBytes))
	}
	if l.Bug != "" {
		args = append(args, "--bug="+l.Bug)
	}
	for _, seed := range seeds {
		args = append(args, "--join="+seed)
	}
	if l.Path != "" {
		args = append(args, "--", l.Path)
	}
	c := &child{
		name: name, process: process, cmd: exec.Command(executable, args...), afflictions: map[string]int{},
		orders: make(chan order, 8+l.Workers+3*len(l.Faults)), // room for all, so that a paused child cannot block the launcher
	}
	reports, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = theirs.Close() }()
	c.cmd.Stdout, c.cmd.Stderr, c.cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{theirs}
	c.cmd.SysProcAttr = childAttributes()
	orders, err := c.cmd.StdinPipe()
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		_ = reports.Close()
		return fmt.Errorf("cannot start worker %s: %w", name, err)
	}
	l.children = append(l.children, c)
	l.evidence.follow(process)
	c.send(order{Briefing: &Briefing{Topology: l.Source, RecordValues: l.RecordValues, Key: l.Key, Faulty: len(l.Faults) > 0}})
	if l.draining && l.assigned {
		c.send(order{Drain: true})
	}

	go func() {
		for o := range c.orders {
			_ = json.NewEncoder(orders).Encode(o) // its exit is an event of its own
		}
	}()
	go func() {
		for decoder := json.NewDecoder(reports); ; {
			var r report
			if decoder.Decode(&r) != nil {
				break
			}
			l.events <- event{c, &r}
		}
		_ = reports.Close()
		_ = c.cmd.Wait() // cmd.ProcessState tells how it went
		l.events <- event{child: c}
	}()
	return nil
}

func (c *child) joined() bool { return c.last.Addr != "" }

func (c *child) send(o order) {
	if !c.exited {
		c.orders <- o
	}
}

func (c *child) signal(s syscall.Signal) {
	if !c.exited {
		_ = c.cmd.Process.Signal(s) // it may have exited just now
	}
}
