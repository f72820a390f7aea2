package tracing

import "github.com/stormproof/stormproof/internal/contract"

// Error records that a task panicked, reported an error or is stuck, and keeps its memory.
func (p *pen) Error(task int, reason string) {
	p.recordTrouble(variant{op: opError, task: task, label: contract.OutcomeContinued}, reason)
}

// Restart records an error for which a task is started anew, without its memory.
func (p *pen) Restart(task int, reason string) {
	p.recordTrouble(variant{op: opError, task: task, label: contract.OutcomeRestarted}, reason)
}

// FailForRestart is [Recorder.Fail] for a copy that the engine fails only because
// it restarts the task that holds it.
func (p *pen) FailForRestart(task int, transfer Span, reason string) {
	p.record(variant{op: opFail, task: task, label: contract.OutcomeRestarted}, &transfer, transfer.End, reasonAttr(reason))
}

// StrayAnswer records that a bolt answered an input that it does not hold, and
// whose transfer the engine cannot name.
func (p *pen) StrayAnswer(task int, reason string) {
	p.recordTrouble(variant{op: opStrayAnswer, task: task}, reason)
}

// StrayAnchor is [Recorder.StrayAnswer] for an emit that is anchored to such an input.
func (p *pen) StrayAnchor(task int, reason string) {
	p.recordTrouble(variant{op: opStrayAnchor, task: task}, reason)
}

// Burst records that a spout emitted past [Topology.MaxPending] within one call.
func (p *pen) Burst(task int, reason string) {
	p.recordTrouble(variant{op: opBurst, task: task}, reason)
}

// Refusal records that the engine did not take a spout's emit, and could not tell the spout so.
func (p *pen) Refusal(task int, reason string) {
	p.recordTrouble(variant{op: opRefusal, task: task}, reason)
}

func (p *pen) recordTrouble(v variant, reason string) {
	p.record(v, &p.recorder.start, 0, reasonAttr(reason))
}
