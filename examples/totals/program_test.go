package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/internal/kafkatest"
)

const asProgram = "TOTALS_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func TestProgramGoesOnFromARunThatWasKilled(t *testing.T) {
	t.Parallel()
	broker, dir, want := kafkatest.Fake(t), t.TempDir(), map[string]total{}
	file, monday, tuesday := filepath.Join(dir, "totals.yaml"), filepath.Join(dir, "monday"), filepath.Join(dir, "tuesday")
	text, err := os.ReadFile("totals.yaml")
	if err == nil {
		err = os.WriteFile(file, []byte(strings.ReplaceAll(string(text), "127.0.0.1:9092", broker.Addr)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	program := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), os.Args[0], args...)
		command.Env = append(os.Environ(), asProgram+"=yes")
		return command
	}

	// Without its output topic, the first run applies each order and commits none.
	broker.CreateTopic("orders", partitions)
	broker.Produce(orders(100, want)...)
	first := program("run", file, "--out", monday, "--min-workers=1")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	awaitState(t, monday, want)
	_, _ = first.Process.Kill(), first.Wait()

	broker.CreateTopic("totals", 2)
	broker.Produce(orders(100, want)...)
	if out, err := program("up", file, "--out", tuesday, "--state-from", monday, "--strict").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if read, err := readTotals(broker.Records("totals")); !maps.Equal(read, want) {
		t.Errorf("the topic comes to %v (%v), want %v", read, err, want)
	}
	out, err := program("state", tuesday).CombinedOutput()
	for customer, sum := range want {
		if line := fmt.Sprintf(`"key":%q,"value":{"cents":%d,"orders":%d}`, customer, sum.Cents, sum.Orders); !strings.Contains(string(out), line) {
			t.Fatalf("the state lacks %s (%v):\n%s", line, err, out)
		}
	}

	// The group's offsets are now beyond an empty state.
	broker.Produce(orders(10, want)...)
	if out, err := program("up", file, "--out", filepath.Join(dir, "forgot")).CombinedOutput(); err == nil || !strings.Contains(string(out), "--state-from") {
		t.Errorf("without --state-from: %v\n%s", err, out)
	}
	if out, err := program("up", file, "--out", filepath.Join(dir, "afresh"), "--state-as-is", "--strict").CombinedOutput(); err != nil {
		t.Errorf("with --state-as-is: %v\n%s", err, out)
	}
}
