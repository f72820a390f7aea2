package runtimetest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

// unending is a spout that never runs out.
type unending struct{ last int }

func (u *unending) Open(task *runtime.Task) error {
	u.last, _ = strconv.Atoi(task.Checkpoint()) // 0 at first
	return nil
}

func (u *unending) Next(_ context.Context, out *runtime.SpoutCollector) error {
	u.last++
	return out.Emit(strconv.Itoa(u.last), u.last)
}

func TestEndlessRunRecoversBeforeItIsDrained(t *testing.T) {
	t.Parallel()
	Search(t, func(*Trial) *runtime.Topology {
		topology := runtime.NewTopology("unending")
		topology.MaxPending = 5
		topology.AddSpout(runtime.SpoutSpec{Name: "source", Fields: []string{"n"}, Durable: true, New: func() runtime.Spout { return &unending{} }})
		topology.AddBolt(basic("store", "source", 1, runtime.Shuffle, func(*runtime.Tuple, runtime.BasicCollector) error {
			time.Sleep(30 * time.Millisecond) // so that some are always pending
			return nil
		}))
		return topology
	}, SearchOptions{Runs: 10, Options: Options{Duration: 300 * time.Millisecond}})
}

func TestSearchThatCouldFindNothingDoesNotPass(t *testing.T) {
	t.Parallel()
	rows := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(rows, []byte("1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for says, options := range map[string]SearchOptions{
		"1 run or more":                     {Runs: -1},
		"every run ended before the faults": {Runs: 2, Options: Options{Faults: []string{"kill:store@5000acks"}}},
		"has rows from before this run":     {Options: Options{Expect: fmt.Sprintf("[{values: acked, field: n, found_in: %q}]", rows)}},
	} {
		if err := find(t, relayed(0, 1000), options); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q in: %v", says, err)
		}
	}
}
