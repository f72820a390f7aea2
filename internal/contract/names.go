// Package contract holds what the recorder and the verifier must agree on: the
// names in a span and the arithmetic of receipts. docs/contract.md explains them.
package contract

// Version is the value of AttrContract.
const Version = 2

// Resource attributes.
const (
	AttrRun      = "tuple.run"
	AttrInstance = "service.instance.id"
	AttrService  = "service.name"
)

// Span attributes.
const (
	AttrOp         = "tuple.op"
	AttrSeq        = "tuple.seq"
	AttrContract   = "tuple.contract"
	AttrWorker     = "tuple.worker"
	AttrTopology   = "tuple.topology"
	AttrJoined     = "tuple.joined"
	AttrPeers      = "tuple.peers"
	AttrLacks      = "tuple.lacks"
	AttrEpoch      = "tuple.epoch"
	AttrAssignment = "tuple.assignment"
	AttrTask       = "tuple.task"
	AttrStream     = "tuple.stream"
	AttrTargets    = "tuple.targets"
	AttrDigest     = "tuple.digest"
	AttrOpaque     = "tuple.opaque"
	AttrMessageID  = "tuple.message_id"
	AttrAnchors    = "tuple.anchors"
	AttrTransport  = "tuple.transport"
	AttrKey        = "tuple.key"
	AttrReason     = "tuple.reason"
	AttrCause      = "tuple.cause"
	AttrOutcome    = "tuple.outcome"
	AttrReceipt    = "tuple.receipt"
	AttrProcess    = "tuple.process"
	AttrLastSeq    = "tuple.last_seq"
	AttrComponent  = "tuple.component"
	AttrValues     = "tuple.values"
	AttrAttempt    = "tuple.attempt"
	AttrPartition  = "tuple.partition"
	AttrOffset     = "tuple.offset"
	AttrCount      = "tuple.count"
	AttrLife       = "tuple.life"
	AttrRevision   = "tuple.revision"
)

// Values of AttrOp.
const (
	OpStart    = "start"
	OpAssign   = "assign"
	OpEmit     = "emit"
	OpTransfer = "transfer"
	OpAck      = "ack"
	OpFail     = "fail"
	OpDrop     = "drop"
	OpSettle   = "settle"
	OpGiveUp   = "give_up"
	OpError    = "error"
	OpReap     = "reap"
	OpStop     = "stop"
	OpFault    = "fault"
	OpMark     = "mark"

	OpStrayAnswer = "stray_answer"
	OpStrayAnchor = "stray_anchor"
	OpBurst       = "burst"
	OpRefusal     = "refusal"

	OpResume = "resume"
	OpFetch  = "fetch"
	OpGone   = "gone"
	OpDone   = "done"
	OpCommit = "commit"

	OpRestore = "restore"
	OpApply   = "apply"
	OpStore   = "store"
)

// Values of AttrOutcome on an apply. A restore has OutcomeInherited or none.
const (
	OutcomeApplied   = "applied"
	OutcomeRepeated  = "repeated"
	OutcomeStale     = "stale"
	OutcomeInherited = "inherited"
)

// Values of AttrOutcome on a store, which may have none.
const (
	OutcomeAwaiting  = "awaiting"
	OutcomeMatched   = "matched"
	OutcomeUnmatched = "unmatched"
)

// Values of AttrOutcome on an error. A fail has OutcomeRestarted or none.
const (
	OutcomeRestarted = "restarted"
	OutcomeContinued = "continued"
)

// OutcomeRejected is the value of AttrOutcome on an ack or a done that sets its work aside.
const OutcomeRejected = "rejected"

// Values of AttrReason on a resume.
const (
	ResumeStored = "stored"
	ResumeChosen = "chosen"
)
