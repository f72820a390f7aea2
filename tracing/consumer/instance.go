// Package consumer records what a consumer of a partitioned log fetches, finishes
// and commits, so that verify can judge its group across instances, rebalances
// and crashes. It serves any client. Package franz wires it to franz-go.
//
// The record is proof only if it has every commit that the client sends,
// automatic ones too. See docs/consumers.md.
//
// All methods are safe for concurrent use. If a write fails, as on a full disk,
// the process prints one line and exits with status 1, since to go on would let
// a commit leave unrecorded.
package consumer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stormproof/stormproof/internal/alive"
	"github.com/stormproof/stormproof/internal/journal"
	"github.com/stormproof/stormproof/tracing"
)

const (
	// writeEvery is how long a finished record may wait in memory.
	writeEvery = 100 * time.Millisecond
	reapEvery  = time.Second
	// onlyTask stands for the whole group in the trace contract.
	onlyTask = 1
)

// Instance is one life of one member of a group.
type Instance struct {
	system, group string
	folder        folder
	journal       string
	lock          *alive.Lock
	recorder      *tracing.Recorder

	mu         sync.Mutex
	partitions map[tracing.Partition]*Partition

	stop, stopped chan struct{}
	ending        sync.Once
	endErr        error
}

// Open begins an instance's journal under dir, which all the instances on a
// machine share, of one group or of many. The system, such as "kafka", is for people.
func Open(dir, system, group string) (*Instance, error) {
	if dir == "" || group == "" {
		return nil, errors.New("cannot record a consumer without a folder and the name of its group")
	}
	in := &Instance{
		system: system, group: group, partitions: map[tracing.Partition]*Partition{},
		stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	if err := in.open(dir); err != nil {
		in.lock.Release()
		return nil, fmt.Errorf("cannot record the group %q: %w", group, err)
	}
	in.folder.reap(in.recorder)
	go in.keepUp()
	return in, nil
}

func (in *Instance) open(dir string) (err error) {
	id := newID()
	if in.folder, err = makeFolder(dir, in.group); err != nil {
		return err
	}
	if in.lock, err = alive.Take(in.folder.path(id + lockSuffix)); err != nil {
		return err
	}
	in.journal = in.folder.path(id + journalSuffix)
	in.recorder, err = tracing.OpenJournal(in.journal, tracing.Process{
		Run: in.group, ID: id, Worker: id, Peers: in.folder.having(journalSuffix),
		Topology: tracing.Topology{Name: in.group, Components: []tracing.Component{{ID: in.group, Kind: "consumer", Tasks: []int{onlyTask}}}},
	}, nil)
	return err
}

// Partition returns the means to record the reading of one partition. Keep it:
// this call may read a file.
//
// The topicID is any text that changes when the topic's offsets begin anew, as when
// it is deleted and made again, or the broker is replaced. The folder's second
// topic of one name is then judged apart, as "orders#2". If it is empty, the latest is meant.
func (in *Instance) Partition(topic, topicID string, number int32) (*Partition, error) {
	name, err := in.folder.topicName(topic, topicID)
	if err != nil {
		return nil, fmt.Errorf("cannot record the topic %q: %w", topic, err)
	}
	id := tracing.Partition{Topic: name, ID: strconv.Itoa(int(number)), System: in.system, Group: in.group}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.partitions[id] == nil {
		in.partitions[id] = &Partition{
			recorder: in.recorder, reader: in.recorder.Reader(onlyTask, id), terse: in.recorder.Reader(onlyTask, tracing.Partition{Topic: id.Topic, ID: id.ID}),
		}
	}
	return in.partitions[id], nil
}

// Close ends the journal. Call it once the client can send no more commits.
func (in *Instance) Close() error { return in.end(in.finish) }

// Crash is for tests: it leaves the journal as the death of the process would, for
// another instance to vouch for. Cut the client off first. Later calls record nothing.
func (in *Instance) Crash() error { return in.end(in.abandon) }

func (in *Instance) end(how func() error) error {
	in.ending.Do(func() {
		close(in.stop)
		<-in.stopped
		in.endErr = how()
	})
	return in.endErr
}

func (in *Instance) abandon() error {
	defer in.lock.PassOn()
	in.recorder.HoldMarks(true)
	in.recorder.Flush()
	tip, err := journal.Tip(in.journal)
	if err = errors.Join(err, in.recorder.Stop(tracing.Left)); err != nil {
		return err
	}
	return journal.Cut(in.journal, tip)
}

func (in *Instance) finish() error {
	for _, p := range in.all() {
		p.close()
	}
	in.folder.reap(in.recorder)
	in.recorder.Meet(in.folder.having(journalSuffix)...)
	defer in.lock.Release()
	return in.recorder.Stop(tracing.Drained)
}

func (in *Instance) keepUp() {
	defer close(in.stopped)
	for write, reap := time.Tick(writeEvery), time.Tick(reapEvery); ; {
		select {
		case <-write:
			for _, p := range in.all() {
				p.catchUp()
			}
			in.recorder.Flush()
		case <-reap:
			in.folder.reap(in.recorder)
		case <-in.stop:
			return
		}
	}
}

func (in *Instance) all() []*Partition {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Collect(maps.Values(in.partitions))
}
