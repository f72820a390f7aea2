package fault

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func schedule(workers int, specs ...string) ([]Fault, error) {
	faults, err := ParseAll(specs)
	if err != nil {
		return nil, err
	}
	return Schedule(faults, workers, []string{"store"})
}

func TestScheduleOrdersFaultsAndNamesJoiners(t *testing.T) {
	got, err := schedule(2, "pause:w3@1.5s+250ms", "restart:w1@3s", "join@1s", "kill:w1@0")
	want := []Fault{
		{Kind: Kill, Worker: "w1"},
		{Kind: Join, Worker: "w3", At: time.Second},
		{Kind: Pause, Worker: "w3", At: 1500 * time.Millisecond, For: 250 * time.Millisecond},
		{Kind: Restart, Worker: "w1", At: 3 * time.Second},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWrongFaultsAreExplained(t *testing.T) {
	for specs, want := range map[string]string{
		"kil:w2@1s":               `unknown fault "kil"; did you mean "kill"?`,
		"kill:w2":                 "write it like kill:w2@1s",
		"kill@1s":                 "write it like kill:w2@1s",
		"kill:@1s":                "write it like kill:w2@1s",
		"kill:w2@1s+3s":           "write it like kill:w2@1s",
		"join:w3@1s":              "write it like join@1s",
		"pause:w2@1s":             "write it like pause:w2@1s+3s",
		"break:w2@1":              `"1" is no time`,
		"break:w2@-1s":            `"-1s" is no time`,
		"slow:w2@1s+0s":           `"0s" is no length of time`,
		"kill:w3@1s":              `no worker "w3" at that time, only w1 to w2`,
		"kill:w3@1s join@2s":      `no worker "w3" at that time`,
		"break:w1@2s leave:w1@1s": "w1 is gone by then, through leave:w1@1s",
	} {
		if _, err := schedule(2, strings.Fields(specs)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", specs, err, want)
		}
	}
}

func TestChaosPrintsWhatItDrewAndLeavesEnoughWorkers(t *testing.T) {
	drawn := map[string]bool{}
	for seed := uint64(FirstEarlySeed - 300); seed < FirstEarlySeed+300; seed++ {
		workers, quorum := 1+int(seed%4), int(seed%4)*int(seed%2)
		faults := Draw(seed, workers, quorum, ChaosSpan)
		want, err := Schedule(faults, workers, []string{"store"})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var specs []string
		running := workers
		for _, f := range faults {
			specs, drawn[f.Kind] = append(specs, f.String()), true
			if running += map[string]int{Join: 1, Kill: -1, Leave: -1}[f.Kind]; running < max(quorum, 1) {
				t.Fatalf("seed %d leaves %d of %d workers: %v", seed, running, workers, faults)
			}
		}
		if got, err := schedule(workers, specs...); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %v reads back as %v, %v", seed, want, got, err)
		}
	}
	if len(drawn) != len(kinds) {
		t.Errorf("only %v were drawn", drawn)
	}
}

// People keep seeds in their scripts, so a seed's faults must not change.
func TestSeedKeepsItsFaults(t *testing.T) {
	if got := fmt.Sprint(Draw(1, 3, 0, ChaosSpan)); got != "[restart:w2@150ms join@350ms kill:w3@1.47s join@1.5s leave:w5@1.72s leave:w2@2.25s]" {
		t.Errorf("got %s", got)
	}
}

func TestEarlySeedsBringEveryFaultAtTimeZero(t *testing.T) {
	atZero := map[string]bool{}
	for seed := range uint64(200) {
		faults := Draw(FirstEarlySeed+seed, 3, 0, ChaosSpan)
		if faults[0].At > earlySpan {
			t.Errorf("seed %d begins with %s", FirstEarlySeed+seed, faults[0])
		}
		if faults[0].At == 0 {
			atZero[faults[0].Kind+faults[0].Worker] = true
		}
	}
	if want := 3*(len(kinds)-1) + 1; len(atZero) != want {
		t.Errorf("got %v at time 0, want all %d", atZero, want)
	}
}
