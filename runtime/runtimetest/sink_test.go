package runtimetest_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestClaimsAboutTheSinkReadTheFileAfterTheRun(t *testing.T) {
	t.Chdir(t.TempDir())
	store := func(in *runtime.Tuple, _ runtime.BasicCollector) error {
		n, err := runtime.Field[int](in, "n")
		if err != nil {
			return err
		}
		return os.WriteFile("stored.txt", fmt.Appendln(nil, n), 0o600)
	}
	runtimetest.Run(t, doubling(1, runtime.BasicFunc(store)), runtimetest.Options{
		Expect: "[{every: message, reaches: double}, {values: acked, field: n, found_in: stored.txt, once: true}]",
	})
}
