package cli

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/expect"
)

func TestTwoSpellingsOfAFileAreOneStore(t *testing.T) {
	whole, _ := filepath.Abs("rows")
	claims, err := assertions.ParseExpectations("expect.yaml", fmt.Appendf(nil, "[{values: acked, field: a, found_in: rows}, {values: acked, field: b, found_in: %q}]", whole))
	if err != nil {
		t.Fatal(err)
	}
	if paths := storePaths((*expect.List)(claims).Claims()); len(paths) != 1 {
		t.Error(paths)
	}
}
