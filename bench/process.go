package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// usage is what a command and its children took.
type usage struct {
	wall, cpu time.Duration
	// peak is the resident size of the largest process, in bytes.
	peak   float64
	stdout []byte
}

// run fails unless the command exits 0.
func (b *bench) run(env []string, program string, args ...string) (usage, error) {
	var stdout, stderr bytes.Buffer
	command := b.command(program, args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), &stdout, &stderr
	began := time.Now()
	if err := command.Run(); err != nil {
		return usage{}, fmt.Errorf("%s: %w\n%s%s", command, err, &stderr, &stdout)
	}
	state := command.ProcessState
	return usage{
		wall: time.Since(began), cpu: state.UserTime() + state.SystemTime(),
		peak: 1024 * float64(state.SysUsage().(*syscall.Rusage).Maxrss), stdout: stdout.Bytes(),
	}, nil
}

func (b *bench) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, program, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// sumOverWorkers adds up what read says of each process whose start is in a run's logs.
func sumOverWorkers(out string, read func(pid int) float64) (sum float64) {
	logs, _ := filepath.Glob(filepath.Join(out, "logs", "*.log")) // the pattern is valid
	for _, log := range logs {
		text, _ := os.ReadFile(log)
		for line := range bytes.Lines(text) {
			var started struct{ PID int }
			if json.Unmarshal(line, &started) == nil && started.PID != 0 {
				sum += read(started.PID)
				break
			}
		}
	}
	return sum
}

// memoryField reads a size in a process's status, in bytes. It is 0 once the process has gone.
func memoryField(name string) func(pid int) float64 {
	return func(pid int) (kibibytes float64) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, value, _ := strings.Cut(string(status), name+":")
		_, _ = fmt.Sscan(value, &kibibytes)
		return 1024 * kibibytes
	}
}

// cpuSeconds is the time that a process's threads have run for.
func cpuSeconds(pid int) (sum float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is valid
	for _, thread := range threads {
		var nanoseconds float64
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &nanoseconds)
		sum += nanoseconds / 1e9
	}
	return sum
}

// watching calls look at each interval until work returns.
func watching(interval time.Duration, look func(), work func() error) error {
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	done := make(chan error)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case <-ticks.C:
			look()
		}
	}
}
