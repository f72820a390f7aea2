package runtimetest_test

import (
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

// The body of a test, in which a worker dies and no message is lost.
func ExampleRun() {
	var t *testing.T // the test's own

	result := runtimetest.Run(t, doubling(500, runtime.BasicFunc(double)), runtimetest.Options{
		Workers: 3,
		Faults:  []string{"kill:w2@100ms"},
		Expect:  "[{count: crashes, equals: 1}]",
	})
	if acked := result.Acked("numbers"); len(acked) != 500 {
		t.Errorf("only %d messages were acked", len(acked))
	}
}
