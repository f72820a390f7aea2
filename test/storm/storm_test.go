//go:build ci

package storm_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
)

// A cluster takes longer to start than most of these to run, so they share one.
func TestOnOneCluster(t *testing.T) {
	cases := []struct {
		name, file string
		check      func(t *testing.T, dir string)
	}{
		{"subscription", withValues(t, "examples/subscription.yaml"), func(t *testing.T, dir string) {
			judged := proved(t, dir)
			equal(t, "totals", judged.Totals, assertions.Totals{Messages: 100, Roots: 100, Emits: 100, Copies: 200, Transfers: 200, Acked: 100})
			equal(t, "TestBoltOrig's copies", copies(judged, "TestBoltOrig"), 100)
			sameAsOurs("examples/subscription.yaml")(t, dir)
		}},
		{"wordcount", withValues(t, "examples/wordcount.yaml"), func(t *testing.T, dir string) {
			proved(t, dir)
			sameAsOurs("examples/wordcount.yaml")(t, dir)
		}},
		{"wordcount-python", withValues(t, "examples/python/wordcount.yaml"), func(t *testing.T, dir string) {
			proved(t, dir)
			sameAsOurs("examples/python/wordcount.yaml")(t, dir)
		}},
		{"keys", withValues(t, "test/storm/testdata/keys.yaml"), sameAsOurs("test/storm/testdata/keys.yaml")},
		{"outcomes", withValues(t, "test/storm/testdata/outcomes.yaml"), func(t *testing.T, dir string) {
			breaks("nothing-lost", "applied-once")(t, dir)
			judged := judge(t, dir, assertions.Options{}, assertions.Fail)
			equal(t, "messages lost", judged.Account.Lost, 3)
			if totals := judged.Totals; totals.Failed == 0 || totals.TimedOut == 0 {
				t.Errorf("want roots that failed and roots that timed out: %+v", totals)
			}
			sameAsOurs("test/storm/testdata/outcomes.yaml")(t, dir)
		}},
		{"features", topologies + "features.yaml", func(t *testing.T, dir string) {
			judged := proved(t, dir)
			equal(t, "acked roots", judged.Totals.Acked, 40)
			equal(t, "state-kept", rule(t, judged, "state-kept").Verdict, assertions.Pass)
			equal(t, "applied-once", rule(t, judged, "applied-once").Verdict, assertions.Pass)
			hashed := map[bool]int{}
			eachSpan(t, dir, func(span *export.Span) {
				if key := text(span, contract.AttrKey); key != "" {
					hashed[len(key) == 17 && key[0] == '#']++
				}
			})
			equal(t, "every key is a hash", hashed[true] > 0 && hashed[false] == 0, true)
			for _, bolt := range []string{"basic", "named", "join", "window", "dealer", "direct", "everyone", "partial", "custom"} {
				equal(t, bolt+" got copies", copies(judged, bolt) > 0, true)
			}
		}},
		{"ack-twice", topologies + "ack-twice.yaml", breaks("answer-once")},
		{"emit-after-ack", topologies + "emit-after-ack.yaml", breaks("anchor-order")},
		{"no-ackers", topologies + "no-ackers.yaml", breaks("sound-ack")},
		{"sleepy", "test/storm/testdata/sleepy.yaml", func(t *testing.T, dir string) {
			equal(t, "messages done", judge(t, dir, assertions.Options{}, assertions.Pass).Account.Done, 2)
			if age := youngestTimeout(t, dir); age > 900*time.Millisecond {
				t.Errorf("want a root that Storm timed out well before its 1s, but the youngest was %v old", age)
			}
		}},
		{"opaque", "test/storm/testdata/opaque.yaml", func(t *testing.T, dir string) {
			judged := judge(t, dir, assertions.Options{}, assertions.Pass)
			equal(t, "transfers", judged.Totals.Transfers, 30)
			equal(t, "transfers that integrity proves", rule(t, judged, "integrity").Checked, 10)
		}},
	}
	var files []string
	dir, followers := filepath.Join(t.TempDir(), "on storm"), map[string]*follower{}
	for _, c := range cases {
		files, followers[c.name] = append(files, c.file), follow(t, filepath.Join(dir, c.name))
	}
	onStormIn(t, dir, nil, files...)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, filepath.Join(dir, c.name))
			followers[c.name].agrees(t)
		})
	}
	// This run goes on for two seconds after its mistake.
	equal(t, "ack-twice is caught while it runs", followers["ack-twice"].failedLive, true)
}

// breaks wants a run to fail these rules and no other.
func breaks(ids ...string) func(*testing.T, string) {
	return func(t *testing.T, dir string) {
		for _, rule := range judge(t, dir, assertions.Options{}, assertions.Fail).Rules {
			equal(t, rule.ID+" fails", rule.Verdict == assertions.Fail, slices.Contains(ids, rule.ID))
		}
	}
}

// youngestTimeout returns the least age at which a root timed out, in a run of one worker.
func youngestTimeout(t *testing.T, dir string) time.Duration {
	youngest := time.Duration(math.MaxInt64)
	ends := map[uint64]int64{}
	eachSpan(t, dir, func(span *export.Span) {
		ends[span.ID] = span.End
		if text(span, contract.AttrOutcome) == "timed_out" {
			youngest = min(youngest, time.Duration(span.End-ends[span.Parent]))
		}
	})
	return youngest
}
