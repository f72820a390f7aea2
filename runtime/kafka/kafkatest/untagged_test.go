//go:build !synctests

package kafkatest

import (
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestVirtualTimeAsksForTheTag(t *testing.T) {
	err := testrun.InTime(t, true, func() error {
		Start(&runtimetest.Trial{})
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "-tags synctests") {
		t.Error(err)
	}
}
