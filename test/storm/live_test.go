//go:build ci

package storm_test

import (
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/live"
)

// follower is what verify --follow makes of a folder. Its fields are for after ended.
type follower struct {
	dir        string
	ended      chan struct{}
	result     *assertions.Result
	err        error
	failedLive bool
}

func follow(t *testing.T, dir string) *follower {
	f := &follower{dir: dir, ended: make(chan struct{})}
	show := func(result *assertions.Result) {
		f.failedLive = f.failedLive || result.Verdict == assertions.Fail && result.Runs[0].SoFar != nil
	}
	go func() {
		defer close(f.ended)
		f.result, f.err = live.Follower{Dir: dir, Config: live.Config{Show: show}}.Follow(t.Context())
	}()
	t.Cleanup(func() { <-f.ended })
	return f
}

// agrees wants the follower to end by itself, as verify does, and never to have blamed a correct run.
func (f *follower) agrees(t *testing.T) {
	t.Helper()
	select {
	case <-f.ended:
	case <-time.After(time.Minute):
		t.Fatal("the follower has not seen the run end")
	}
	if f.err != nil {
		t.Fatal(f.err)
	}
	judged := judge(t, f.dir, assertions.Options{}, f.result.Verdict)
	equal(t, "the follower's account", f.result.Account.Text, judged.Account.Text)
	equal(t, "the follower blamed a correct run", f.failedLive && judged.Verdict != assertions.Fail, false)
}
