package runtime

import "github.com/stormproof/stormproof/runtime/internal/core"

// This file has what a component needs that passes its work on, as to a child process.

// Crash is the end of a task's code, for [Task.Crash].
type Crash struct {
	Err error
	// Worked says that the code did some work in this life. Restarts without any
	// come ever more slowly, and the twelfth crash in a row aborts the run.
	Worked bool
	// Blameless keeps the failing of a bolt's tuples from counting against
	// [Topology.MaxAttempts]. It is for a bolt that cannot tell which of them did it.
	Blameless bool

	_ struct{}
}

// Crash reports, from any goroutine, that the task's code can do no more. A bolt's
// unanswered tuples are failed and the task is restarted, or under [StopRun] the run ends.
func (t *Task) Crash(c Crash) { (*core.Task)(t).Crash(c.Err, c.Worked, c.Blameless) }

// NameCalls has name say what the task is stuck in, in place of "Execute" or "Next".
// It is called from any goroutine, and must neither wait nor call the runtime.
func (t *Task) NameCalls(name func() string) { (*core.Task)(t).NameCalls(name) }

// BeginWork makes the present call of Execute count as going on until the matching
// [Collector.EndWork]. The run does not end meanwhile, even if every tuple is
// answered, and the task counts as stuck if for long it answers nothing and ends no work.
func (c *Collector) BeginWork() { (*core.Collector)(c).BeginWork() }

// EndWork undoes one [Collector.BeginWork].
func (c *Collector) EndWork() { (*core.Collector)(c).EndWork() }

// StrayAnswer records an answer to something that is no tuple in the bolt's hands.
// The verifier blames the bolt. Only the first 100 in a task's life are recorded.
func (c *Collector) StrayAnswer(reason string) { (*core.Collector)(c).StrayAnswer(reason) }

// StrayAnchor is [Collector.StrayAnswer] for an emit that is anchored to such a thing.
func (c *Collector) StrayAnchor(reason string) { (*core.Collector)(c).StrayAnchor(reason) }

// FinishTurns is for a spout whose Next always returns, and whose source cannot be told
// that an emit was refused. A drain then lets the present call finish and emit, and records
// any new message that it refuses afterwards. Call it in Open.
func (c *SpoutCollector) FinishTurns() { (*core.SpoutCollector)(c).FinishTurns() }
