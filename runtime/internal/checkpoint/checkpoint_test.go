package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func newFile(t *testing.T) File {
	return File{Path: filepath.Join(t.TempDir(), "task-6.checkpoint"), Run: "r", Component: "a spout", Task: 6}
}

func TestAnyIDComesBack(t *testing.T) {
	f := newFile(t)
	if id, err := f.Load(); id != "" || err != nil {
		t.Fatalf("with no file, got %q, %v", id, err)
	}
	for _, want := range []string{"1", "two\nlines \"quoted\"", "\xff\x00"} {
		if err := f.Save(want); err != nil {
			t.Fatal(err)
		}
		if id, err := f.Load(); id != want || err != nil {
			t.Errorf("got %q, %v; want %q", id, err, want)
		}
	}
}

// Files of version 1 must open in every later release.
func TestVersion1Opens(t *testing.T) {
	f := File{Path: filepath.Join("testdata", "version1.checkpoint"), Run: "subscription-20261225-115921-b9c2", Component: "testSpout", Task: 6}
	if id, err := f.Load(); id != "100" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
	f.Run = "another"
	if _, err := f.Load(); err == nil || !strings.Contains(err.Error(), "belongs to task 6") {
		t.Errorf("another run's checkpoint gave %v", err)
	}
}

func TestEveryCutAndChangedByteIsNamedAsDamage(t *testing.T) {
	f := newFile(t)
	whole := f.render("57")
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 1
		for _, text := range [][]byte{whole[:i], changed} {
			if err := os.WriteFile(f.Path, text, 0o600); err != nil {
				t.Fatal(err)
			}
			if id, err := f.Load(); err == nil || !strings.Contains(err.Error(), f.Path+" is damaged") {
				t.Fatalf("%q gave %q, %v", text, id, err)
			}
		}
	}
}
