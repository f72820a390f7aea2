package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

var noon = time.Date(2026, 1, 2, 13, 0, 0, 0, time.FixedZone("east", 3600))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compressed(t *testing.T, frame []byte) []byte {
	compressor, err := NewCompressor()
	must(t, err)
	return compressor.Compress(frame)
}

// rotatedJournal has a rotated file for each content, and no newest file.
func rotatedJournal(t *testing.T, contents ...[]byte) (path string, stamps []Stamp) {
	path = filepath.Join(t.TempDir(), "w.1-ab.otlp")
	var stamp Stamp
	for _, content := range contents {
		must(t, os.WriteFile(path, content, 0o600))
		var err error
		stamp, err = Rotate(path, stamp, noon)
		must(t, err)
		stamps = append(stamps, stamp)
	}
	return path, stamps
}

func TestRotatedFilesKeepTheirOrderWhateverTheClockSays(t *testing.T) {
	path, stamps := rotatedJournal(t, []byte("0"), []byte("1"))
	must(t, os.WriteFile(rotatedName(path, stamps[1]+1), []byte("2"), 0o600))
	must(t, os.WriteFile(path, []byte("3"), 0o600))
	_, err := Rotate(path, stamps[1], noon.Add(-time.Hour))
	must(t, err)
	for _, stranger := range []string{"w.1-ab.own.otlp", "w.1-ab-cd.otlp", "w.1-ab-cd-2026-01-02T12-00-00.000-size.otlp"} {
		must(t, os.WriteFile(filepath.Join(filepath.Dir(path), stranger), nil, 0o600))
	}
	names, err := filesAfter(path, 0)
	if err != nil || len(names) != 5 {
		t.Fatalf("the files are %q, %v", names, err)
	}
	for i, n := range []string{"0", "1", "2", "3"} {
		content, _ := os.ReadFile(names[i])
		if filepath.Base(names[i]) != "w.1-ab-2026-01-02T12-00-00.00"+n+"-size.otlp" || string(content) != n {
			t.Errorf("file %d is %s, and holds %q", i, names[i], content)
		}
	}
}

func TestLastSeqWhereverARotationIsCutShort(t *testing.T) {
	path, _ := rotatedJournal(t, compressed(t, frameOf(t, 1)), compressed(t, frameOf(t, 3, 2)))
	want := func(seq int64) {
		t.Helper()
		if got, err := LastSeq(path); got != seq || err != nil {
			t.Fatalf("got %d, %v, want %d", got, err, seq)
		}
	}
	want(3)
	newest := compressed(t, frameOf(t, 4))
	for size := range newest {
		must(t, os.WriteFile(path, newest[:size], 0o600))
		want(3)
	}
	must(t, os.WriteFile(path, newest, 0o600))
	want(4)

	newest[len(newest)-1]++
	must(t, os.WriteFile(path, newest, 0o600))
	if got, err := LastSeq(path); err == nil {
		t.Errorf("a damaged frame gave %d, and no error", got)
	}
}

func TestPositionInARemovedFileSkipsNothingOfTheNext(t *testing.T) {
	first, second := frameOf(t, 1), frameOf(t, 2)
	path, stamps := rotatedJournal(t, first, second)
	r, at, err := Resume(path, Position{})
	must(t, err)
	defer r.Close()
	at.Offset, at.Mark = int64(len(first)), r.Mark()
	must(t, os.Remove(rotatedName(path, stamps[0])))

	for _, open := range []func(string, Position) (*Reader, Position, error){Resume, r.Next} {
		next, at, err := open(path, at)
		must(t, err)
		defer next.Close()
		if at.Offset != 0 || next.file.Name() != rotatedName(path, stamps[1]) {
			t.Errorf("it goes on at %+v of %s", at, next.file.Name())
		}
		if _, _, err := next.Next(path, at); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after the last file comes %v", err)
		}
	}
}

func TestCutUndoesRotationsSinceTheTip(t *testing.T) {
	for _, newest := range [][]byte{nil, frameOf(t, 2)} {
		path, stamps := rotatedJournal(t, frameOf(t, 1))
		if newest != nil {
			must(t, os.WriteFile(path, newest, 0o600))
		}
		tip, err := Tip(path)
		must(t, err)
		must(t, os.WriteFile(path, slices.Concat(newest, frameOf(t, 3)), 0o600))
		_, err = Rotate(path, stamps[0], noon)
		must(t, err)
		must(t, os.WriteFile(path, frameOf(t, 4), 0o600))

		must(t, Cut(path, tip))
		names, _ := filesAfter(path, 0)
		if content, err := os.ReadFile(path); err != nil || len(names) != 2 || !slices.Equal(content, newest) {
			t.Errorf("left are %q, the last with %d bytes, want %d (%v)", names, len(content), len(newest), err)
		}
	}
}
