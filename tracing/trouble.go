package tracing

import "github.com/stormproof/stormproof/internal/contract"

// Error records that a task panicked, reported an error or is stuck, and keeps its memory.
func (r *Recorder) Error(task int, reason string) {
	r.recordTrouble(variant{op: opError, task: task, label: contract.OutcomeContinued}, reason)
}

// Restart records an error for which a task is started anew, without its memory.
func (r *Recorder) Restart(task int, reason string) {
	r.recordTrouble(variant{op: opError, task: task, label: contract.OutcomeRestarted}, reason)
}

// FailForRestart is [Recorder.Fail] for a copy that the engine fails only because
// it restarts the task that holds it.
func (r *Recorder) FailForRestart(task int, transfer Span, reason string) {
	r.record(&event{
		variant: variant{op: opFail, task: task, label: contract.OutcomeRestarted},
		parent:  transfer, since: transfer.End, attrs: []attr{reasonAttr(reason)},
	})
}

// StrayAnswer records that a bolt answered an input that it does not hold, and
// whose transfer the engine cannot name.
func (r *Recorder) StrayAnswer(task int, reason string) {
	r.recordTrouble(variant{op: opStrayAnswer, task: task}, reason)
}

// StrayAnchor is [Recorder.StrayAnswer] for an emit that is anchored to such an input.
func (r *Recorder) StrayAnchor(task int, reason string) {
	r.recordTrouble(variant{op: opStrayAnchor, task: task}, reason)
}

// Burst records that a spout emitted past [Topology.MaxPending] within one call.
func (r *Recorder) Burst(task int, reason string) {
	r.recordTrouble(variant{op: opBurst, task: task}, reason)
}

// Refusal records that the engine did not take a spout's emit, and could not tell the spout so.
func (r *Recorder) Refusal(task int, reason string) {
	r.recordTrouble(variant{op: opRefusal, task: task}, reason)
}

func (r *Recorder) recordTrouble(v variant, reason string) {
	r.record(&event{variant: v, parent: r.start, attrs: []attr{reasonAttr(reason)}})
}
