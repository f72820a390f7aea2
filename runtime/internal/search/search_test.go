package search

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/fault"
)

var (
	shape   = Shape{Workers: 3, Quorum: 2, Components: []string{"source", "store"}}
	healthy = Outcome{Lasted: time.Second, Acked: 200}
)

func TestSchedulesAreSeededAimedAndSurvivable(t *testing.T) {
	seen := map[string]bool{}
	for n := range 2000 {
		faults, gone := shape.Draw(7, n, healthy), 0
		if again := shape.Draw(7, n, healthy); !slices.Equal(faults, again) {
			t.Fatalf("%v, and then %v", faults, again)
		}
		for _, f := range faults {
			if parsed, err := fault.Parse(f.String()); err != nil || parsed.String() != f.String() || f.Acks > healthy.Acked {
				t.Fatalf("%v: %v", f, err)
			}
			if f.Kind == fault.Kill || f.Kind == fault.Leave {
				gone++
			}
			seen[f.Kind], seen[f.Worker], seen[fmt.Sprint(f.At, f.Acks)] = true, true, true
		}
		if gone > 1 {
			t.Fatalf("%v leaves no quorum", faults)
		}
	}
	for _, want := range append([]string{"w3", "store", "0s 0", "400ms 0", "0s 200"}, kinds...) {
		if !seen[want] {
			t.Errorf("no schedule has %s", want)
		}
	}
}

func TestAFailureThatComesOnlyAtTimesIsShrunk(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var last []fault.Fault
		failure, err := Search{Shape: &shape, Runs: 5000, Seed: seed, Tries: 20, Try: func(faults []fault.Fault) (Outcome, error) {
			has := func(kind string) bool {
				return slices.ContainsFunc(faults, func(f fault.Fault) bool { return f.Kind == kind })
			}
			if has(fault.Pause) && has(fault.Break) && random.IntN(2) == 0 {
				last = faults
				return Outcome{Failed: true}, nil
			}
			return healthy, nil
		}}.Run()
		if err != nil || failure == nil || len(failure.Faults) != 2 || !slices.Equal(last, failure.Faults) || failure.Failed == 0 || failure.Failed == failure.Tried {
			t.Errorf("seed %d: got %v, %v", seed, failure, err)
		}
	}
}

func TestAFailureThatNoFaultCanBeLeftOutOfIsFoundAgainWithFewer(t *testing.T) {
	var first []fault.Fault
	failure, err := Search{Shape: &shape, Runs: 5000, Tries: 10, Try: func(faults []fault.Fault) (Outcome, error) {
		if first == nil && len(faults) == 4 {
			first = faults
		}
		if first != nil && (slices.Equal(faults, first) || len(faults) == 1 && faults[0].Worker == "store" && !slices.Contains(first, faults[0])) {
			return Outcome{Failed: true}, nil
		}
		return healthy, nil
	}}.Run()
	if err != nil || failure == nil || failure.Had != 4 || len(failure.Faults) != 1 {
		t.Errorf("got %v, %v", failure, err)
	}
}

func TestARunThatNeverEndsWithoutFaultsIsNotRepeated(t *testing.T) {
	runs := 0
	failure, err := Search{Shape: &shape, Runs: 10, Tries: 3, Try: func([]fault.Fault) (Outcome, error) {
		runs++
		return Outcome{Failed: true, Overdue: true}, nil
	}}.Run()
	if err != nil || runs != 1 || failure.String() != "Run 1 failed with no fault at all." {
		t.Errorf("after %d runs: %v, %v", runs, failure, err)
	}
}

func TestAnErrorNamesItsSchedule(t *testing.T) {
	only := shape.Draw(1, 2, healthy)
	_, err := Search{Shape: &shape, Runs: 1, Only: only, Try: func([]fault.Fault) (Outcome, error) { return Outcome{}, io.EOF }}.Run()
	if !errors.Is(err, io.EOF) || !strings.Contains(err.Error(), only[0].String()) {
		t.Error(err)
	}
}
