package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/report"
	"github.com/stormproof/stormproof/internal/spantest"
)

func TestProgressAndColour(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "run"), spantest.JSON(spantest.NewScene().End()), 0o644); err != nil {
		t.Fatal(err)
	}
	var drawn, text strings.Builder
	bar := &progressBar{out: &drawn, total: sizeOf([]string{folder}), due: time.Now().Add(time.Hour)}
	bar.update(bar.total)
	if bar.clear(); drawn.Len() > 0 {
		t.Errorf("short work drew %q", &drawn)
	}
	bar.due = time.Time{}
	bar.update(bar.total/2 + 1)
	result, err := assertions.Verify([]string{folder}, assertions.Options{Progress: bar.update})
	if err != nil {
		t.Fatal(err)
	}
	if bar.clear(); !strings.Contains(drawn.String(), "] 50%") || !strings.HasSuffix(drawn.String(), "Judging…"+clearLine) {
		t.Errorf("long work drew %q", &drawn)
	}
	if err := report.ColouredText(&text, result); err != nil || !strings.Contains(text.String(), "\n\x1b[1;32mPASS\x1b[0m: ") {
		t.Errorf("got %q, %v", &text, err)
	}
	if TakesColour(&text) {
		t.Error("only a terminal takes colour")
	}
}
