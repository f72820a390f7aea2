//go:build ci

// Package collector_test sends spans through the real Collector into a real Jaeger.
package collector_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const repository = "../.."

// stack is the Collector and Jaeger, with the committed configurations.
type stack struct {
	http, grpc, jaegerUI string
	file                 string
	env                  []string
}

func newStack(t *testing.T) *stack {
	addresses := freeAddresses(t, 5)
	s := &stack{http: addresses[0], grpc: addresses[1], jaegerUI: addresses[2], file: filepath.Join(t.TempDir(), "new", "collector.jsonl")}
	s.env = []string{
		"COLLECTOR_HTTP_ADDRESS=" + s.http, "COLLECTOR_GRPC_ADDRESS=" + s.grpc, "COLLECTOR_FILE=" + s.file,
		"JAEGER_UI_ADDRESS=" + s.jaegerUI, "JAEGER_GRPC_ADDRESS=" + addresses[3],
		"JAEGER_OTLP_ADDRESS=" + addresses[4], "JAEGER_OTLP_URL=http://" + addresses[4],
	}
	return s
}

func (s *stack) startCollector(t *testing.T) (stop func()) {
	return s.start(t, "bin/collector", "otel-collector.yaml")
}

func (s *stack) startJaeger(t *testing.T) { s.start(t, "bin/jaeger", "tools/jaeger/config.yaml") }

// start runs a server until the test ends, or until stop shuts it down in order.
func (s *stack) start(t *testing.T, program, config string) (stop func()) {
	run(t, "tools/build.sh", filepath.Base(program))
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	logged := func() string {
		text, err := os.ReadFile(log.Name())
		must(t, err)
		return string(text)
	}
	server := exec.CommandContext(t.Context(), program, "--config", config)
	server.Dir, server.Env, server.Stdout, server.Stderr = repository, append(os.Environ(), s.env...), log, log
	must(t, server.Start())
	must(t, log.Close())
	wait := sync.OnceValue(server.Wait)
	t.Cleanup(func() {
		if err := wait(); t.Failed() {
			t.Logf("%s: %v\n%s", program, err, logged())
		}
	})
	waitFor(t, program+" to start", func() bool { return strings.Contains(logged(), "Everything is ready") })
	return func() {
		must(t, server.Process.Signal(os.Interrupt))
		must(t, wait())
	}
}

func freeAddresses(t *testing.T, count int) (addresses []string) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, listener.Close()) }() // only at the end, so that they differ
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

// run runs a command in the repository's root, and returns its standard output.
func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = repository, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return out
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
