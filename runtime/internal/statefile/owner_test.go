package statefile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/keyed"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
)

func newFolder(t *testing.T) Folder {
	f := Folder(filepath.Join(t.TempDir(), "b.0.keyed"))
	if err := f.Create(Header{Bolt: "b", Tasks: 1}, keyed.New()); err != nil {
		t.Fatal(err)
	}
	return f
}

type owning struct {
	*Owner
	*keyed.Stored
}

func claim(t *testing.T, f Folder, rank uint64) owning {
	o := owning{Owner: &Owner{Folder: f, Rank: func() uint64 { return rank }}}
	t.Cleanup(o.Close)
	var err error
	if o.Stored, err = o.Claim(); err != nil {
		t.Error(err)
	}
	return o
}

func (o owning) put(key, value string, whole bool) error {
	o.Table("t").Put(key, value)
	record := o.Keep(nil)
	if whole {
		record = o.Snapshot()
	}
	return o.Append(record, whole)
}

func TestReplacedOwnerStoresNothingMore(t *testing.T) {
	for _, whole := range []bool{false, true} {
		f := newFolder(t)
		old := claim(t, f, 1)
		if err := old.put("a", "1", false); err != nil {
			t.Fatal(err)
		}
		successor := claim(t, f, 1)
		for i := range 3 { // also once the successor has removed all that the old one knew
			if err := old.put("a", "late", whole); !errors.Is(err, keyed.ErrFenced) {
				t.Errorf("the old owner got %v", err)
			}
			if err := successor.put("b", fmt.Sprint(i), true); err != nil {
				t.Fatal(err)
			}
		}
		if third := claim(t, f, 1); third.Life != 3 || third.Revision != 4 || third.Digest() != successor.Digest() || third.Table("t").Get([]byte("a")) != "1" {
			t.Errorf("the third has %+v", third.Stored)
		}
		if files, _ := os.ReadDir(string(f)); len(files) != 3 {
			t.Errorf("the folder has %v", files)
		}
	}
}

func TestRivalsLoseNothingThatWasStored(t *testing.T) {
	f := newFolder(t)
	var stored atomic.Int64
	var rivals sync.WaitGroup
	for range 3 {
		rivals.Go(func() {
			for range 20 {
				o := claim(t, f, 1)
				for i := 0; i < 5 && o.Stored != nil; i++ {
					if err := o.put("n", o.Table("t").Get([]byte("n"))+"x", i == 3); errors.Is(err, keyed.ErrFenced) {
						break
					} else if err != nil {
						t.Error(err)
					}
					stored.Add(1)
				}
			}
		})
	}
	rivals.Wait()
	if last := claim(t, f, 1); last.Revision != stored.Load() || len(last.Table("t").Get([]byte("n"))) != int(stored.Load()) || last.Revision == 0 {
		t.Errorf("%d were stored, and the state is at %d", stored.Load(), last.Revision)
	}
}

func TestLowerRankWaitsUntilTheOwnerIsQuiet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFolder(t)
		higher, lower := claim(t, f, 2), claim(t, f, 1)
		for i := range 5 {
			time.Sleep(quietTime / 2)
			if err := higher.put("a", fmt.Sprint(i), false); err != nil {
				t.Fatal(err)
			}
			if stored, err := lower.Claim(); stored != nil || err != nil {
				t.Fatalf("it claimed %v, %v", stored, err)
			}
		}
		time.Sleep(quietTime)
		if stored, err := lower.Claim(); stored == nil || stored.Revision != 5 {
			t.Errorf("it claimed %v, %v", stored, err)
		}
	})
}

func TestLowerRankDoesNotWaitForAnOwnerThatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFolder(t)
		higher, lower := claim(t, f, 2), claim(t, f, 1)
		higher.Close()
		if stored, err := lower.Claim(); stored == nil || stored.Life != 2 {
			t.Errorf("it claimed %v, %v", stored, err)
		}
	})
}

func TestDamageIsNamed(t *testing.T) {
	f := newFolder(t)
	o := claim(t, f, 1)
	if err := errors.Join(o.put("a", "1", false), o.put("b", "2", false)); err != nil {
		t.Fatal(err)
	}
	log, head := f.logPath(o.head.log), f.headPath(o.head)
	sound, _ := os.ReadFile(log)
	refused := func(what string, err error, says string) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := f.Read(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	for i := range sound {
		changed := []byte(string(sound))
		changed[i] ^= 0x10
		refused(fmt.Sprint("byte ", i), os.WriteFile(log, changed, 0o600), log)
		refused(fmt.Sprint("cut at ", i), os.WriteFile(log, sound[:i], 0o600), log)
	}
	refused("zeros", os.WriteFile(log, make([]byte, len(sound)), 0o600), log)
	refused("a later format", os.WriteFile(log, []byte(strings.Replace(string(sound), "state 1", "state 2", 1)), 0o600), "has format 2")
	refused("no log", os.Remove(log), log)
	if err := os.WriteFile(log, append(sound, "torn"...), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, state, err := f.Read(); err != nil || state.Digest() != o.Digest() {
		t.Errorf("what lies beyond the head counts: %v", err)
	}
	refused("no head", os.Remove(head), string(f))
	refused("no folder", os.RemoveAll(string(f)), string(f))
}

func TestMarksRefuseAnOffsetWhereTheStateDidNotLeaveOff(t *testing.T) {
	monday, tuesday := rundir.Dir(t.TempDir()), rundir.Dir(t.TempDir())
	earlier, later := MarksOf(monday, "s", "p", false), MarksOf(tuesday, "s", "p", false)
	if err := errors.Join(os.Mkdir(monday.State(), 0o700), os.Mkdir(tuesday.State(), 0o700)); err != nil || earlier.Resume(3, true) == nil {
		t.Fatal("an empty state goes on from a commit: ", err)
	}
	err := errors.Join(earlier.Resume(3, false), earlier.Reach(10), earlier.Pass(10), earlier.Reach(20), earlier.Reach(5), earlier.Resume(0, true))
	if _, failure := takeOver(tuesday, &layout.Layout{}, monday); err != nil || failure != nil {
		t.Fatal(err, failure)
	}
	for offset, allowed := range map[int64]bool{9: false, 10: true, 20: true, 21: false} {
		if err := later.Resume(offset, true); (err == nil) != allowed {
			t.Errorf("at %d: %v", offset, err)
		}
	}
	if asIs := MarksOf(tuesday, "s", "p", true); asIs.Resume(9, true) == nil || asIs.Resume(21, true) != nil || later.Resume(21, true) != nil {
		t.Error("a state that is taken as it is should skip forward for good, and never go back")
	}
	if err := os.RemoveAll(later.folder()); err != nil || later.Resume(0, false) == nil || later.Reach(30) == nil {
		t.Error("lost marks are taken for none: ", err)
	}
}
