// Package e2e tests the worker and verify commands as a user runs them: as processes.
package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Absolute paths, since every command runs in a folder of its own.
var repository, bin, subscription string

func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGHUP) { // under nohup; the commands inherit that, but no handler
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) (err error) {
	if repository, err = filepath.Abs("../.."); err != nil {
		return err
	}
	subscription = filepath.Join(repository, "examples", "subscription.yaml")
	if bin, err = os.MkdirTemp("", "stormproof-e2e-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-o", bin, "./cmd/worker", "./cmd/verify", "./examples/kafka")
	build.Dir = repository
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	m.Run()
	return nil
}

// noteSources shows the commands' sources to go test, which would otherwise reuse
// a cached result after they change. It only watches what is read during tests.
var noteSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(repository, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "runs") {
			return fs.SkipDir
		}
		return nil
	})
})
