package multilang

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestReadingEndsThoughAStrayProcessKeepsThePipeOpen(t *testing.T) {
	ours, theirs, err := newStdout()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = ours.Close(), theirs.Close() }()
	ours.leeway = func() time.Duration { go ours.givenUp.Store(true); return 0 }
	if _, err := ours.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}
