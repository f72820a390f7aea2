package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestProgressAndColour(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "run"), make([]byte, 1000), 0o644); err != nil {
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
	bar.update(bar.total)
	if bar.clear(); !strings.Contains(drawn.String(), "] 50%") || !strings.HasSuffix(drawn.String(), "Judging…"+clearLine) {
		t.Errorf("long work drew %q", &drawn)
	}
	if TakesColour(&text) {
		t.Error("only a terminal takes colour")
	}
}
