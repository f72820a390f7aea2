package runtimetest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
	"github.com/stormproof/stormproof/runtime/internal/stall"
	"github.com/stormproof/stormproof/tracing"
)

// cluster is a launcher whose workers are in its own process. One goroutine runs it.
type cluster struct {
	plan    *engine.Plan
	size    int
	dir     rundir.Dir
	storage tracing.Storage

	id       string
	key      secret.Key
	recorder *tracing.Recorder
	members  []*member // that are running
	stopped  chan *member
	steps    []step // of faults, by due time
	draining bool
	end      *control.End
}

type member struct {
	*engine.Worker
	name        string
	network     fault.Network
	afflictions map[string]int
	resume      func() // if it is paused
}

// run returns how the run ended, and the faults that came too late.
func (c *cluster) run(faults []fault.Fault, duration time.Duration, deadline <-chan time.Time) (end control.End, missed []fault.Fault, err error) {
	described := c.plan.Layout().Describe()
	c.id, c.stopped = rundir.NewRun(described.Name), make(chan *member, c.size+len(faults))
	c.key = secret.Random()
	if err := c.dir.ClaimNew(c.id); err != nil {
		return end, nil, err
	}
	self := tracing.Process{Run: c.id, ID: rundir.NewProcess("launcher"), Worker: "launcher", Topology: described}
	if c.recorder, err = c.storage.OpenJournal(c.dir.Journal(self.ID), self, nil); err != nil {
		return end, nil, err
	}
	for n := 1; n <= c.size && err == nil; n++ {
		err = c.start(fault.WorkerName(n), c.size)
	}
	if err == nil {
		err = c.supervise(faults, duration, deadline)
	}
	end = *cmp.Or(c.end, &control.End{Reason: tracing.Aborted, Cause: "too few workers are left"})
	for _, m := range c.members {
		m.wake()
		m.Learn(end)
	}
	for _, m := range c.members {
		m.Wait()
	}
	for _, s := range c.steps {
		if s.victim == nil {
			missed = append(missed, s.Fault)
		}
	}
	reason := tracing.Left
	if end.Reason == tracing.Aborted {
		reason = tracing.Aborted
	}
	c.recorder.Meet(c.dir.Processes()...)
	return end, missed, errors.Join(err, c.recorder.StopFor(reason, end.Cause))
}

func (c *cluster) start(name string, minWorkers int) error {
	m := &member{name: name, afflictions: map[string]int{}}
	config := engine.Config{
		Name: name, Run: c.id, Out: c.dir, MinWorkers: minWorkers, Launched: true, Network: &m.network, JoinTime: time.Second,
		Storage: c.storage, Key: c.key,
	}
	for _, other := range c.members {
		config.Join = append(config.Join, other.Addr())
	}
	var err error
	if m.Worker, err = engine.Start(context.Background(), c.plan, config); err != nil {
		return err
	}
	c.members = append(c.members, m)
	go func() {
		m.Wait()
		c.stopped <- m
	}()
	return nil
}

// supervise returns once the run's end is known, or no workers are left to end it.
func (c *cluster) supervise(faults []fault.Fault, duration time.Duration, deadline <-chan time.Time) error {
	var began time.Time
	var drain, due <-chan time.Time
	var sideEnd *control.End // seen by a worker that was cut off, or leaving alone
	done := make(chan struct{})
	defer close(done)
	crowded := c.dir.WatchRoom(done)
	for assigned := c.members[0].Assigned(); len(c.members)+c.startsToCome() >= max(c.plan.Layout().Quorum, 1); {
		if due = nil; len(c.steps) > 0 {
			due = time.After(c.steps[0].due - time.Since(began))
		}
		select {
		case <-assigned:
			if assigned, began = nil, time.Now(); duration > 0 {
				drain = time.After(duration)
			}
			for _, m := range c.members {
				m.Begin()
			}
			for _, f := range faults {
				c.steps = append(c.steps, step{Fault: f, due: f.At})
			}
		case <-due:
			if err := c.takeStep(time.Since(began)); err != nil {
				return err
			}
		case <-drain:
			c.draining = true
			for _, m := range c.members {
				go m.Drain() // one that is paused takes it on waking
			}
		case <-deadline:
			c.end = &control.End{Reason: tracing.Aborted, Cause: "it did not end in half of the time that the test had left: " + c.waits()}
			return nil
		case warning := <-crowded:
			c.end = &control.End{Reason: tracing.Aborted, Cause: warning}
			return nil
		case m := <-c.stopped:
			c.remove(m)
			switch end := m.Wait().End; {
			case end.Reason == tracing.Left:
			case end.Reason == tracing.Aborted, !m.outOfReach() && (end.Reason == tracing.Finished || c.draining):
				c.end = &end
				return nil
			default:
				sideEnd = &end
			}
		}
	}
	c.end = sideEnd
	return nil
}

func (c *cluster) waits() string {
	var waits []stall.Reason
	for _, m := range c.members {
		if m.resume != nil {
			waits = append(waits, stall.Because(stall.Absent, "%s is paused", m.name))
		} else {
			waits = append(waits, m.Status().Waits...)
		}
	}
	return stall.Explain(waits)
}

func (c *cluster) remove(m *member) {
	c.members = slices.DeleteFunc(c.members, func(other *member) bool { return other == m })
}
