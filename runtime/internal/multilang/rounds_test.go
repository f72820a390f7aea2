package multilang_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/runtime/internal/clustertest"
	"github.com/stormproof/stormproof/runtime/internal/engine"
)

// warm is a number of tuples after which a quick child has many at once.
const warm = 1000

func numberOf(tuple object) string { return fmt.Sprint(tuple["tuple"].([]any)[1]) }

// onceWarm acks all tuples but number warm, which is left to odd.
func onceWarm(odd func(p *peer, tuple object)) func(*peer) {
	return bolt(func(p *peer, t object) {
		if numberOf(t) == fmt.Sprint(warm) {
			odd(p, t)
		} else {
			p.do("ack", t["id"])
		}
	})
}

func (p *peer) raise(tuple object) {
	p.say(object{"command": "error", "msg": "Python ValueError raised\n" + traceback})
	p.say(object{"command": "sync"})
	p.do("fail", tuple["id"])
}

// queued reads past all that was sent so far, as libraries do for task ids, and counts what is on a stream.
func (p *peer) queued(tuple object, stream string) (count int) {
	p.emit(object{"anchors": tuple["id"], "tuple": []int{1, 2}})
	for _, waiting := range p.waiting {
		if waiting["stream"] == stream {
			count++
		}
	}
	return count
}

func init() {
	maps.Copy(scripts, map[string]func(*peer){
		"looks ahead": bolt(func(p *peer, t object) {
			if p.queued(t, "default") > p.queued(t, "__heartbeat") && firstTime() {
				p.say(object{"command": "log", "msg": "more tuples than heartbeats"})
			}
			p.do("ack", t["id"])
		}),
		"dies of one":        onceWarm(func(*peer, object) { os.Exit(1) }),
		"acks one and dies":  onceWarm(func(p *peer, t object) { p.do("ack", t["id"]); os.Exit(1) }),
		"fails one and dies": onceWarm(func(p *peer, t object) { p.raise(t); time.Sleep(50 * time.Millisecond); os.Exit(1) }),
		"hangs on one":       onceWarm(func(*peer, object) { hang() }),
		"hangs after one":    onceWarm(func(p *peer, t object) { p.do("ack", t["id"]); hang() }),
		"emits late for one": onceWarm(func(p *peer, t object) {
			p.do("ack", t["id"])
			time.Sleep(300 * time.Millisecond) // long after the run could have ended
			p.emit(object{"anchors": t["id"], "tuple": t["tuple"]})
		}),
		"raises, and fails the next": onceWarm(func(p *peer, t object) {
			p.raise(t)
			for t = p.next(); t["stream"] == "__heartbeat"; t = p.next() {
				p.say(object{"command": "sync"})
			}
			p.do("fail", t["id"])
		}),
		"raises and looks ahead": bolt(func(p *peer, t object) {
			if firstTime() {
				p.say(object{"command": "error", "msg": "Python ValueError raised"})
				p.say(object{"command": "sync"})
				time.Sleep(200 * time.Millisecond) // long after the next tuple could have come
				p.say(object{"command": "log", "msg": fmt.Sprint(p.queued(t, "default"), " queued")})
			}
			p.do("ack", t["id"])
		}),
		"slow on ticks": bolt(func(p *peer, t object) {
			if t["stream"] == "__tick" {
				// One may come while the child starts, and so stand before another.
				if time.Sleep(10 * time.Millisecond); !firstTime() && p.queued(t, "__tick") > 0 {
					p.say(object{"command": "error", "msg": "ticks pile up"})
				}
			}
			p.do("ack", t["id"])
		}),
	})
}

func TestAChildGetsTaskIDsFromBehindManyTuples(t *testing.T) {
	t.Parallel()
	result := run(t, into("looks ahead", warm, "", ""))
	result.MustPass()
	mustHold(t, result.childLog, "more tuples than heartbeats")
}

func TestAPoisonousTupleCostsNoOtherAnAttempt(t *testing.T) {
	for script, lost := range map[string]int{"dies of one": 1, "fails one and dies": 1, "hangs on one": 1, "acks one and dies": 0} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			result := run(t, into(script, warm+200, "max_attempts: 1", "with: {topology.subprocess.timeout.secs: 2}"))
			if result.Totals.Acked != warm+200-lost || len(result.Recorded(contract.OpGiveUp)) != lost || result.Violated() != nil {
				t.Error(result.Text)
			}
		})
	}
}

func TestAnExceptionIsNotLaidToTheTupleBehindIt(t *testing.T) {
	t.Parallel()
	result := run(t, into("raises, and fails the next", warm+200, "max_attempts: 1", ""))
	mustRecord(t, result.Recorded(contract.OpFail, contract.AttrReason), exception, "the child process failed it")
}

func TestTheSyncThatComesWithAnErrorEndsNoTurn(t *testing.T) {
	t.Parallel()
	mustHold(t, run(t, into("raises and looks ahead", 3, "", "")).childLog, `"0 queued"`)
}

func TestTheRunWaitsForTheLastTurn(t *testing.T) {
	t.Parallel()
	if result := run(t, into("emits late for one", warm, "", "")); !slices.Equal(result.Violated(), []string{"anchor-order"}) {
		t.Error(result.Text)
	}
}

func TestTicksDoNotPileUp(t *testing.T) {
	t.Parallel()
	run(t, strings.Replace(into("slow on ticks", 300, "", "tick: 2ms"), "count: 300", "count: 300, rate: 1000", 1)).MustPass("unanchored")
}

func TestBoltThatStaysInATurnIsNamedWhenTheRunAborts(t *testing.T) {
	for script, call := range map[string]string{"hangs on one": "the handling of a tuple", "hangs after one": "the answering of a heartbeat"} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			cluster := clustertest.Start(t, parse(t, into(script, warm, "", "")), 1, func(c *engine.Config) { c.DrainTime = 2500 * time.Millisecond })
			clustertest.Await(t, "the last tuple", func() bool { return cluster.Progress().Transferred == warm })
			cluster.Workers[0].Drain()
			mustHold(t, cluster.Wait().Outcomes[0].Cause, "child task 1 on w1 was stuck in "+call)
		})
	}
}
