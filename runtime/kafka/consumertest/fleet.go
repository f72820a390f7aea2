package consumertest

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/kafka/kafkatest"
)

const (
	lookInterval = 20 * time.Millisecond
	// patience outlasts franz-go's own session and rebalance timeouts together.
	patience = 2 * time.Minute
	// restartDelay is that of whatever starts a service again after it has exited.
	restartDelay = time.Second
)

// fleet is the instances of one run.
type fleet struct {
	service    Service
	broker     *kafkatest.Broker
	group, dir string

	mu      sync.Mutex
	running map[string]*Instance // by name; those that are leaving too
	serving int                  // calls of the service that have not returned
	counted []fault.Fault        // still to come
	acked   int64
	over    bool
	// lastExit is why an instance last ended by itself, and trouble fails the run.
	lastExit, trouble error
	faulty            bool
}

// run returns the reason, if there is one, why the run fails whatever its verdict.
func (f *fleet) run(instances int, faults []fault.Fault) (outcome search.Outcome, trouble error) {
	began, limit := time.Now(), patience
	f.locked(func() {
		f.running, f.faulty = map[string]*Instance{}, len(faults) > 0
		for n := 1; n <= instances; n++ {
			f.start(fault.WorkerName(n))
		}
		for _, next := range faults {
			if limit += next.For; next.Acks > 0 {
				f.counted = append(f.counted, next)
			} else {
				f.after(next.At, func() { f.inject(next) })
			}
		}
	})
	finished := f.await(limit, func() bool { return f.trouble != nil || f.broker.CaughtUp(f.group) })
	f.locked(func() {
		outcome, f.over = search.Outcome{Lasted: time.Since(began), Acked: f.acked}, true
		for _, in := range f.running {
			clear(in.afflictions)
			in.afflict("", 0)
			in.leave()
		}
	})
	returned := f.await(patience, func() bool { return f.serving == 0 })
	f.mu.Lock()
	defer f.mu.Unlock()
	for name := range f.running {
		f.kill(name)
	}
	switch {
	case f.trouble != nil:
		return outcome, f.trouble
	case !returned:
		return outcome, fmt.Errorf("the service did not return within %s of the end of its context", patience)
	case !finished:
		return outcome, errors.Join(fmt.Errorf("the group %q did not commit all of its topics, and finished no record in %s", f.group, limit), f.lastExit)
	}
	return outcome, nil
}

func (f *fleet) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// await gives up once no record was finished for so long, or after ten times that, as when the same ones come again and again.
func (f *fleet) await(limit time.Duration, condition func() bool) (holds bool) {
	began, moved, acked := time.Now(), time.Now(), int64(0)
	for ; time.Since(moved) < limit && time.Since(began) < 10*limit; time.Sleep(lookInterval) {
		f.locked(func() {
			if holds = condition(); f.acked != acked {
				moved, acked = time.Now(), f.acked
			}
		})
		if holds {
			break
		}
	}
	return holds
}

// after calls do with the lock held, unless the run is over by then.
func (f *fleet) after(delay time.Duration, do func()) {
	time.AfterFunc(delay, func() {
		f.locked(func() {
			if !f.over {
				do()
			}
		})
	})
}

// finished strikes before Done returns, which is where an early Done shows.
func (f *fleet) finished(count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.acked += int64(count); !f.over && len(f.counted) > 0 && f.counted[0].Acks <= f.acked; f.counted = f.counted[1:] {
		f.inject(f.counted[0])
	}
}

// The rest is called with the lock held.

func (f *fleet) inject(next fault.Fault) {
	victim := f.running[next.Worker]
	switch {
	case next.Kind == fault.Rebalance:
		f.broker.Rebalance(next.For)
	case next.Starts():
		f.kill(next.Worker)
		f.start(next.Worker)
	case victim == nil:
	case next.Kind == fault.Kill:
		f.kill(next.Worker)
	case next.Kind == fault.Leave:
		victim.leave()
	case next.Kind == fault.Break:
		victim.network.Break()
	default:
		victim.afflict(next.Kind, +1)
		f.after(next.For, func() { victim.afflict(next.Kind, -1) })
	}
}

func (f *fleet) kill(name string) {
	if in := f.running[name]; in != nil {
		delete(f.running, name)
		f.trouble = cmp.Or(f.trouble, in.kill())
	}
}

func (f *fleet) start(name string) {
	in, ctx := newInstance(f.dir, f.broker.Cluster(), f.finished)
	f.running[name] = in
	f.serving++
	go func() {
		err := in.serve(ctx, f.service)
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.serving--; f.running[name] != in {
			return
		}
		asked := ctx.Err() != nil
		if f.kill(name); !asked { // its process would have exited
			f.exited(name, cmp.Or(err, errors.New("it returned nil")))
		}
	}()
}

// exited lets a service give up in the face of a fault, as many do, and starts it again.
func (f *fleet) exited(name string, err error) {
	if f.lastExit = fmt.Errorf("instance %s ended before its context: %w", name, err); !f.faulty {
		f.trouble = cmp.Or(f.trouble, f.lastExit)
	}
	f.after(restartDelay, func() {
		if f.running[name] == nil {
			f.start(name)
		}
	})
}
