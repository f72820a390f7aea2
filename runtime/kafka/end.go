package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/stormproof/stormproof/runtime"
)

const (
	// checkInterval is how often a task looks at what costs no request, and askInterval at the rest.
	checkInterval = 20 * time.Millisecond
	askInterval   = 500 * time.Millisecond
)

// end is where a run stops reading. No task runs out before every partition has been
// seen through, whoever has it: so a rebalance cannot end the run. Commits alone cannot
// show that, since a record that was given up holds them back. The tasks tell each other.
type end struct {
	task *runtime.Task
	// offsets lacks partitions that were added later, which thus end at 0.
	offsets map[int32]int64
	// unread has the partitions that are not known to be seen through, each with its reading's next offset when the broker was last asked.
	unread         map[int32]int64
	checked, asked time.Time
}

func agreeOnEnd(task *runtime.Task, proposal map[int32]int64) (*end, error) {
	e := &end{task: task, asked: time.Now()}
	encoded, _ := json.Marshal(proposal) // numbers cannot fail
	agreed, err := task.Agree("end", string(encoded))
	if err == nil {
		err = json.Unmarshal([]byte(agreed), &e.offsets)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot agree on where the topic ends: %w", err)
	}
	e.unread = maps.Clone(e.offsets)
	return e, nil
}

// check returns [runtime.ErrExhausted] once all partitions are seen through.
func (e *end) check(ctx context.Context, m *member) error {
	if time.Since(e.checked) >= checkInterval {
		e.checked = time.Now()
		if time.Since(e.asked) >= askInterval {
			if err := e.askBroker(ctx, m); err != nil {
				return err
			}
			e.asked = time.Now()
		}
		for partition := range e.unread {
			proposal := ""
			if e.seenThrough(ctx, m.reading(partition)) {
				proposal = "yes"
			}
			if agreed, err := e.task.Agree(fmt.Sprint("read-", partition), proposal); err != nil {
				return err
			} else if agreed != "" {
				delete(e.unread, partition)
			}
		}
	}
	if len(e.unread) == 0 {
		return runtime.ErrExhausted
	}
	return nil
}

// seenThrough looks at revoked last, since a released partition drops emits and commits without an error.
func (e *end) seenThrough(ctx context.Context, r *reading) bool {
	return r != nil && r.next >= e.offsets[r.number] && r.InFlight() == 0 && e.task.Commit(ctx) == nil && !r.revoked.Load()
}

// askBroker finds the partitions that end in a gap, and those that another program has finished.
func (e *end) askBroker(ctx context.Context, m *member) error {
	var elsewhere []int32
	for partition, before := range e.unread {
		r, end := m.reading(partition), e.offsets[partition]
		if r == nil {
			elsewhere = append(elsewhere, partition)
			continue
		}
		if e.unread[partition] = r.next; r.next == before && r.next < end && m.topic.emptyBetween(ctx, partition, r.next, end) {
			if err := r.skipTo(end); err != nil {
				return err
			}
		}
	}
	if len(elsewhere) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	committed, _ := m.topic.admin.FetchOffsets(ctx, m.group) // after an error, both are asked again
	latest, _ := m.topic.offsets(ctx, m.topic.admin.ListEndOffsets)
	for _, partition := range elsewhere {
		// An offset that is out of range is left for the partition's reader to refuse.
		stored, found := committed.Lookup(m.topic.name, partition)
		if found && stored.Err == nil && e.offsets[partition] <= stored.At && stored.At <= latest[partition] {
			delete(e.unread, partition)
		}
	}
	return nil
}
