package live

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/internal/spantest"
)

// endsAsVerify wants what verify says of the folder afterwards.
func (j *judging) endsAsVerify(dir string) {
	j.t.Helper()
	<-j.ended
	dir, err := filepath.EvalSymlinks(dir)
	must(j.t, err)
	if got, want := inWords(j.result, j.err), inWords(assertions.Verify([]string{dir}, assertions.Options{})); got != want {
		j.t.Errorf("following ends with:\n%s\nbut verify says:\n%s", got, want)
	}
}

func TestFollowsAFolderFromBeforeItExistsToTheEnd(t *testing.T) {
	t.Parallel()
	for _, packed := range []bool{false, true} {
		t.Run(fmt.Sprint("packed ", packed), func(t *testing.T) {
			t.Parallel()
			w, s := newWriter(t), spantest.NewScene()
			w.packed = packed
			j := follow(t, Follower{Dir: w.dir})
			j.goesOn(1)
			w.catchUp(s.Spans)
			appendTo(t, filepath.Join(w.dir, "traces", "w1.own.otlp"), frameOf(t))
			j.sees(s.Spans)

			// A latecomer's first frame comes in two parts.
			late := s.Start("w3")
			frame := frameOf(t, late.Start)
			appendTo(t, w.path(late.ID), frame[:20])
			j.goesOn(1)
			appendTo(t, w.path(late.ID), frame[20:])
			w.written++
			late.Stop("left")
			deliver(s, "last")
			w.catchUp(s.End())
			if done := j.ends(assertions.Pass).Account.Done; done != 2 || len(j.told) > 0 {
				t.Errorf("%d messages are done, and it told %q", done, j.told)
			}
			j.endsAsVerify(w.dir)
		})
	}
}

func TestAViolationIsToldOnceWhileTheRunGoesOn(t *testing.T) {
	t.Parallel()
	w, s := newWriter(t), spantest.NewScene()
	s.W2.Ack(deliver(s, "plum"))
	w.catchUp(s.Spans)
	j := follow(t, Follower{Dir: w.dir})
	j.tells(`run run-1 broke answer-once: message "plum": `)
	j.goesOn(2)
	j.interrupt()
	if j.ends(assertions.Fail); len(j.told) != 1 {
		t.Errorf("it told %q", j.told)
	}
	follow(t, Follower{Dir: w.dir, Config: Config{FailFast: true}}).ends(assertions.Fail)
}

func TestAnInterruptionJudgesAllThatIsThere(t *testing.T) {
	t.Parallel()
	w, s := newWriter(t), spantest.NewScene()
	for _, want := range []assertions.Verdict{assertions.Inconclusive, assertions.Pass} {
		w.catchUp(s.Spans)
		j := follow(t, Follower{Dir: w.dir, Endless: true})
		j.interrupt()
		if spans := j.ends(want).Runs[0].Spans; spans != len(s.Spans) {
			t.Errorf("it judged %d spans of %d", spans, len(s.Spans))
		}
		if want != assertions.Pass {
			s.End()
		}
	}
}

func TestConsumersNeverEnd(t *testing.T) {
	t.Parallel()
	w, group := newWriter(t), spantest.Group()
	instance := group.Join("a")
	instance.Resume(0)
	instance.Fetch(0, 5)
	instance.Done(0, 5)
	instance.Commit(5)
	instance.Stop("drained")
	w.catchUp(group.Spans)
	j := follow(t, Follower{Dir: w.dir})
	j.sees(group.Spans)
	j.goesOn(3)
	j.interrupt()
	j.ends(assertions.Pass)
}

func TestTroubleWithFilesEndsAsItDoesForVerify(t *testing.T) {
	t.Parallel()
	edit := func(change func([]byte) []byte) func(*writer, string) {
		return func(w *writer, path string) {
			data, err := os.ReadFile(path)
			must(w.t, err)
			must(w.t, os.WriteFile(path, change(data), 0o600))
		}
	}
	other := spantest.NewScene()
	other.W2.Ack(deliver(other, "plum"))
	for _, span := range other.End() {
		span.Run = "run-2"
	}
	for name, spoil := range map[string]func(w *writer, journal string){
		"empty":          edit(func([]byte) []byte { return nil }),
		"zeroed":         edit(func(b []byte) []byte { return make([]byte, len(b)) }),
		"zeroed end":     edit(func(b []byte) []byte { clear(b[len(b)/2:]); return b }),
		"padded":         edit(func(b []byte) []byte { return append(b, make([]byte, 1024)...) }),
		"cut":            edit(func(b []byte) []byte { return b[:len(b)-9] }),
		"garbage after":  edit(func(b []byte) []byte { return append(b, "\x00\x00\x00\x03abc"...) }),
		"damaged length": edit(func(b []byte) []byte { b[1] = 0x7f; return b }),
		"missing":        func(w *writer, path string) { must(w.t, os.Remove(path)) },
		"a blank third":  func(w *writer, _ string) { appendTo(w.t, w.path("w3"), nil) },
		"another export": func(w *writer, _ string) { appendTo(w.t, filepath.Join(w.dir, "dump"), spantest.JSON(other.Spans)) },
	} {
		t.Run(name, func(t *testing.T) {
			w, s := newWriter(t), spantest.NewScene()
			w.catchUp(s.End())
			spoil(w, w.path(s.W2.ID))
			j := follow(t, Follower{Dir: w.dir}) // they all wait at once
			t.Parallel()
			j.endsAsVerify(w.dir)
		})
	}
}

func TestFilesThatWereJudgedMayBeDeleted(t *testing.T) {
	t.Parallel()
	w, s := newWriter(t), spantest.NewScene()
	w.packed = true
	deleted := 0
	j := follow(t, Follower{Dir: w.dir, Endless: true, Pruned: true, Judged: func(journals []Fed) {
		files, _ := filepath.Glob(w.path("*-size"))
		for _, file := range files {
			if slices.ContainsFunc(journals, func(fed Fed) bool { return journal.LivePath(file) == fed.Path && stampOf(file) <= fed.At.After }) && os.Remove(file) == nil {
				deleted++
			}
		}
	}})
	for i := range 2 {
		deliver(s, fmt.Sprint(i))
		w.catchUp(s.Spans)
		j.sees(s.Spans)
	}
	w.catchUp(s.End())
	j.interrupt()
	if done := j.ends(assertions.Pass).Account.Done; done != 3 || deleted == 0 {
		t.Errorf("%d messages are done, and %d files were deleted", done, deleted)
	}
}

func stampOf(file string) journal.Stamp {
	const layout = "2006-01-02T15-04-05.000"
	name := strings.TrimSuffix(file, "-size.otlp")
	at, _ := time.Parse(layout, name[len(name)-len(layout):])
	return journal.Stamp(at.UnixMilli())
}

func TestABacklogIsFedInTheOrderOfItsTimes(t *testing.T) {
	t.Parallel()
	w, s := newWriter(t), spantest.NewScene()
	const messages = 100
	for i := range messages {
		s.W2.Ack(s.W2.Transfer(s.Root(fmt.Sprint(i), spantest.Far).Set("note", strings.Repeat("x", biteSize/8)), spantest.Far)).Set("note", strings.Repeat("x", biteSize/4))
	}
	w.catchUp(s.Spans)
	session, err := newSession(Config{})
	must(t, err)
	f := &following{session: session, folder: folder{path: w.dir}}
	defer f.folder.close()
	must(t, f.folder.discover())
	var widest int64
	f.feed(func(*tail) bool {
		if a, b := f.folder.tails[0].Latest, f.folder.tails[1].Latest; a != 0 && b != 0 {
			widest = max(widest, a-b, b-a)
		}
		return true
	})
	if widest == 0 || widest > int64(s.Now)/5 || f.folder.audit(false) != noDoubt {
		t.Errorf("one journal was %v ahead in a run of %v", time.Duration(widest), s.Now)
	}
}

func TestWhatCannotBeFollowed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	appendTo(t, filepath.Join(dir, "file"), nil)
	must(t, os.Mkdir(filepath.Join(dir, "empty"), 0o700))
	for name, want := range map[string]string{"file": "is a file", "empty": "no spans found", "absent": "no such folder"} {
		j := follow(t, Follower{Dir: filepath.Join(dir, name)})
		j.interrupt()
		if <-j.ended; j.err == nil || !strings.Contains(j.err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", name, j.err, want)
		}
	}
}
