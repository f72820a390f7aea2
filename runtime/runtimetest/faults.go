package runtimetest

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
)

// step is a fault's beginning or, with a victim, its end.
type step struct {
	fault.Fault
	due    time.Duration
	victim *member
}

func (c *cluster) startsToCome() (count int) {
	for _, s := range c.steps {
		if s.Starts() {
			count++
		}
	}
	return count
}

func (c *cluster) takeStep(now time.Duration) error {
	s := c.steps[0]
	if c.steps = c.steps[1:]; s.victim != nil {
		if slices.Contains(c.members, s.victim) {
			s.victim.afflict(s.Kind, -1)
		}
		return nil
	}
	if i := slices.IndexFunc(c.members, func(m *member) bool { return m.name == s.Worker }); i < 0 {
		c.recorder.Fault(s.String())
	} else {
		c.recorder.FaultAt(c.members[i].Process(), s.String())
		switch victim := c.members[i]; {
		case s.Crashes():
			if err := c.kill(victim); err != nil {
				return err
			}
		case s.Kind == fault.Leave:
			go victim.Leave() // if it is paused, on waking
		case s.Kind == fault.Break:
			victim.network.Break()
		default:
			victim.afflict(s.Kind, +1)
			c.steps = append(c.steps, step{Fault: s.Fault, due: max(now+s.For, s.For), victim: victim})
			slices.SortStableFunc(c.steps, func(a, b step) int { return cmp.Compare(a.due, b.due) })
		}
	}
	if !s.Starts() {
		return nil
	}
	err := c.start(s.Worker, 0)
	if err == nil && c.draining {
		c.members[len(c.members)-1].Drain()
	}
	return err
}

func (c *cluster) kill(m *member) error {
	m.wake() // its network stays cut
	c.remove(m)
	if err := m.Kill(); err != nil {
		return err
	}
	return reaper.Reap(c.recorder, c.dir, m.Process())
}

// afflict begins or ends a fault that lasts. Those of one kind may overlap.
func (m *member) afflict(kind string, change int) {
	m.afflictions[kind] += change
	m.network.Set(fault.Condition{Partitioned: m.outOfReach(), Slow: m.afflictions[fault.Slow] > 0})
	if m.afflictions[fault.Pause] == 0 {
		m.wake()
	} else if m.resume == nil {
		m.resume = m.Pause()
	}
}

func (m *member) outOfReach() bool {
	return m.afflictions[fault.Pause]+m.afflictions[fault.Partition] > 0
}

func (m *member) wake() {
	if m.resume != nil {
		m.resume()
		m.resume = nil
	}
}
