package runtimetest_test

import (
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestFaultsAtTimeZeroAreSurvived(t *testing.T) {
	t.Parallel()
	for _, faults := range [][]string{
		{"kill:w1@0s"}, {"restart:w1@0s"}, {"leave:w1@0s"}, {"pause:w1@0s+1h"}, {"partition:w1@0s+1h"},
		{"kill:w1@0s", "kill:w3@0s"}, {"kill:w2@0s", "join@0s"},
	} {
		t.Run(faults[0], func(t *testing.T) {
			t.Parallel()
			runtimetest.Run(t, doubling(500, runtime.BasicFunc(double)), runtimetest.Options{Workers: 3, Faults: faults})
		})
	}
}
