package runtime

import (
	"context"

	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/tracing"
)

// Log names one ordered part of a source, in which each record has an offset.
type Log = tracing.Partition

// Partition is one task's reading of a [Log]. The runtime follows which of its
// records are finished, and hands a [Committer] the offset below which all are. A
// record is finished once it is acked, rejected or delivered as a dead letter. One that
// was given up holds the position back. Its methods may be called from any goroutine.
type Partition core.Partition

// Resume begins to read a log at the offset that its source has stored, or at 0
// if there is none. It ends the task's earlier reading of that log, and has
// Next called again. The spout should be [SpoutSpec.Durable].
func (t *Task) Resume(log Log, offset int64) *Partition {
	return (*Partition)((*core.Task)(t).Resume(log, offset, core.AtCommit))
}

// Begin is [Task.Resume] at the start of a log for which nothing is stored. Keyed
// state may then be empty, though that start is above 0.
func (t *Task) Begin(log Log, start int64) *Partition {
	return (*Partition)((*core.Task)(t).Resume(log, start, core.AtLogStart))
}

// Jump is [Task.Resume] at an offset of the spout's own choice, such as the log's end.
func (t *Task) Jump(log Log, offset int64) *Partition {
	return (*Partition)((*core.Task)(t).Resume(log, offset, core.AtChoice))
}

// Log returns what is being read.
func (p *Partition) Log() Log { return (*core.Partition)(p).Log() }

// Fetched records that the source gave count records in a row from offset, and
// none since the last ones. Each must then be emitted or rejected, in any order. A
// spout that emits each record as it gets it, from a log that is never compacted,
// need not call it.
func (p *Partition) Fetched(offset, count int64) error {
	return (*core.Partition)(p).Fetched(offset, count)
}

// Emit sends a record on the default stream, as one message. See also [Message.Partition].
func (p *Partition) Emit(id string, offset int64, values ...any) error {
	return (*core.Partition)(p).Emit(id, offset, core.Output{Values: values})
}

// Reject sets a record aside on purpose, in place of an emit or after [AckListener.Fail].
func (p *Partition) Reject(offset int64, reason string) error {
	return (*core.Partition)(p).Reject(offset, reason)
}

// InFlight counts the records that were emitted, and are neither finished nor given up.
func (p *Partition) InFlight() int { return (*core.Partition)(p).InFlight() }

// Release ends the reading, when the log goes to another reader. Messages in flight
// are seen through, but nothing more is committed, and the other methods do nothing.
func (p *Partition) Release() { (*core.Partition)(p).Release() }

// Position is where a partition's next reader is to begin.
type Position struct {
	Partition *Partition
	Offset    int64
}

// Committer is a spout whose source stores its positions.
type Committer interface {
	// Commit stores the positions that have moved. It is called every 200 ms if
	// there are any, also while Next blocks, and once more before Close, with a
	// second to finish. After an error they are offered again.
	Commit(ctx context.Context, positions []Position) error
}

// Commit calls the [Committer] now if a position has moved, as before a
// [Partition.Release]. It must not be called from within Commit.
func (t *Task) Commit(ctx context.Context) error { return (*core.Task)(t).Commit(ctx) }

func commitCode(committer Committer) func(context.Context, []core.Position) error {
	return func(ctx context.Context, moved []core.Position) error {
		positions := make([]Position, len(moved))
		for i, p := range moved {
			positions[i] = Position{(*Partition)(p.Partition), p.Offset}
		}
		return committer.Commit(ctx, positions)
	}
}
