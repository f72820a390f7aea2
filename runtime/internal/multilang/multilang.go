// Package multilang runs spouts and bolts as child processes that speak Storm's
// multilang protocol. docs/multilang.md says how it differs from Storm's host.
package multilang

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// patienceKey is Storm's setting for how long a child may keep silent.
const (
	patienceKey     = "topology.subprocess.timeout.secs"
	defaultPatience = 30 * time.Second
)

// logLimitKey is our setting for how many megabytes of a task's child log are kept.
const (
	logLimitKey     = "stormproof.log.megabytes"
	defaultLogLimit = 10
)

// Config describes a component's child processes.
type Config struct {
	// Command is a program and its arguments. No shell reads it.
	Command []string
	// Folder is where it runs, and where a relative program is looked for.
	Folder string
	// Conf adds to the settings of the handshake.
	Conf map[string]any
	// Idle, if set, is how long a spout may have nothing to emit and nothing in
	// flight before it counts as exhausted. The protocol has no word for that.
	Idle time.Duration
}

// Check says why the command cannot be started.
func (c Config) Check() error {
	_, err := c.program()
	return err
}

func (c Config) program() (string, error) {
	if len(c.Command) == 0 {
		return "", errors.New("a command is a list such as [python3, split.py]")
	}
	name := c.Command[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(c.Folder, name)) // if that fails, so does LookPath
	}
	path, err := exec.LookPath(name)
	if err == nil {
		return path, nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if strings.ContainsAny(c.Command[0], " \t") {
		return "", fmt.Errorf("cannot run %q: no shell reads a command, so list its words one by one, as in [python3, split.py]", c.Command[0])
	}
	return "", fmt.Errorf("cannot run %q: %w", c.Command[0], err)
}

func (c Config) patience() time.Duration {
	return time.Duration(c.amount(patienceKey, defaultPatience.Seconds()) * float64(time.Second))
}

func (c Config) logLimit() int { return int(c.amount(logLimitKey, defaultLogLimit) * 1e6) }

// amount returns a setting that is a number above 0, or else fallback.
func (c Config) amount(key string, fallback float64) (amount float64) {
	setting, _ := json.Marshal(c.Conf[key]) // what cannot be marshalled is no number
	if _, err := fmt.Sscan(text(setting), &amount); err != nil || amount <= 0 {
		return fallback
	}
	return min(amount, 1e9)
}
