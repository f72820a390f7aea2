package reaper

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stormproof/stormproof/internal/journal"
)

func TestNotesOfWhatWasShipped(t *testing.T) {
	for note, want := range map[string]offsets{
		"":                   {},
		"shipped 7\nown 3\n": {journal: journal.Position{Offset: 7}, own: 3},
		// A note is written over the one before, which may have been longer.
		"shipped 7\nown 3\nafter 1767355200000\nmark 9\n45\n": {journal: journal.Position{After: 1767355200000, Offset: 7, Mark: 9}, own: 3},
	} {
		file, err := os.Create(filepath.Join(t.TempDir(), "w.lock"))
		if err == nil {
			_, err = file.WriteString(note)
		}
		if err != nil {
			t.Fatal(err)
		}
		lock := &Lock{File: file}
		if got := readShipped(lock); got != want {
			t.Errorf("%q reads as %+v, want %+v", note, got, want)
		}
		lock.PassOn()
	}
}
