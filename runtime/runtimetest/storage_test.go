package runtimetest_test

import (
	"path/filepath"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestCrashesAreProvedFromCompressedRotatedJournals(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	runtimetest.Run(t, doubling(600, runtime.BasicFunc(double)), runtimetest.Options{
		Workers: 3, Faults: []string{"kill:w3@100ms", "restart:w1@200ms"}, Expect: "[{count: crashes, equals: 2}]",
		Compress: "zstd", RotateBytes: 1, Out: out,
	})
	if rotated, _ := filepath.Glob(filepath.Join(out, "traces", "w3-*-size.otlp")); len(rotated) == 0 {
		t.Error("the killed worker has no rotated file")
	}
}
