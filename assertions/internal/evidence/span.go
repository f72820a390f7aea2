package evidence

import (
	"fmt"
	"math"

	"github.com/stormproof/stormproof/assertions/internal/flat"
	"github.com/stormproof/stormproof/internal/contract"
)

// None is the position of no span, process or text.
const None = flat.None

// NoTime is the End of a span whose time is absent or was rewritten by Jaeger.
const NoTime = math.MaxInt64

// Op is what a span records.
type Op uint8

// The ops. Rules pass over Skipped, which replaces the op of a span that is
// malformed, set aside, or has the ids of another, and over Later, an op from a
// later contract.
const (
	Skipped Op = iota
	Later
	Start
	Assign
	Emit
	Transfer
	Ack
	Fail
	Drop
	Settle
	GiveUp
	Error
	Reap
	Stop
	Fault
	StrayAnswer
	StrayAnchor
	Burst
	Refusal
	Resume
	Fetch
	Gone
	Done
	Commit
	Restore
	Apply
	Store
	Mark
)

var opNames = []string{
	Start: contract.OpStart, Assign: contract.OpAssign, Emit: contract.OpEmit, Transfer: contract.OpTransfer,
	Ack: contract.OpAck, Fail: contract.OpFail, Drop: contract.OpDrop, Settle: contract.OpSettle, GiveUp: contract.OpGiveUp,
	Error: contract.OpError, Reap: contract.OpReap, Stop: contract.OpStop, Fault: contract.OpFault,
	StrayAnswer: contract.OpStrayAnswer, StrayAnchor: contract.OpStrayAnchor, Burst: contract.OpBurst, Refusal: contract.OpRefusal,
	Resume: contract.OpResume, Fetch: contract.OpFetch, Gone: contract.OpGone, Done: contract.OpDone, Commit: contract.OpCommit,
	Restore: contract.OpRestore, Apply: contract.OpApply, Store: contract.OpStore, Mark: contract.OpMark,
}

// IsOfTuple tells the spans that can be in a tree from those about a process or a source.
func (op Op) IsOfTuple() bool { return Emit <= op && op <= GiveUp || op == Apply }

func parseOp(name []byte) Op {
	for op := Start; int(op) < len(opNames); op++ {
		if string(name) == opNames[op] {
			return op
		}
	}
	return Later
}

// Word is one of the values that the contract lists for an attribute.
type Word string

// Transports, outcomes, and reasons for a resume, a drop and a stop.
const (
	Local Word = "local"
	TCP   Word = "tcp"

	Acked     Word = "acked"
	Failed    Word = "failed"
	TimedOut  Word = "timed_out"
	Abandoned Word = "abandoned"

	Restarted Word = contract.OutcomeRestarted
	Continued Word = contract.OutcomeContinued

	Rejected Word = contract.OutcomeRejected

	Applied   Word = contract.OutcomeApplied
	Repeated  Word = contract.OutcomeRepeated
	Stale     Word = contract.OutcomeStale
	Inherited Word = contract.OutcomeInherited

	Stored Word = contract.ResumeStored
	Chosen Word = contract.ResumeChosen

	Moved   Word = "moved"
	Link    Word = "link"
	Stopped Word = "stopped"

	Finished Word = "finished"
	Drained  Word = "drained"
	Aborted  Word = "aborted"
	Left     Word = "left"
)

// span is what is kept of a contract span. What many have in common is in their
// Shape. The methods of Run say what the fields are.
type span struct {
	id, parentID, value uint64
	end, seq            int64
	text, shape, trace  int32
	// extra is where an anchored emit's links begin in Run.links, or where the
	// offset or the revision of a span is in Run.offsets.
	extra int32
	// rest is a hash of the links and the tuple.* attributes that are not kept.
	rest uint32
}

// Shape is the part of a span that repeats.
type Shape struct {
	Process *Process
	// Op is as recorded, even where the span is skipped, and Name is its text.
	Op   Op
	Name string
	// Place is the span's task in its process, as a position in Run.Places, or None.
	Place int32
	Task  int64
	// Word is a transport, an outcome, or the reason of a resume, a drop or a stop.
	Word Word
	// Flaw says what is wrong, as in "has a tuple.task that is not an int".
	Flaw string
	want Want
	// RepeatsTarget is set when Flaw is that of a tuple sent twice to one task, which the span only reports.
	RepeatsTarget bool

	// Partition is that of a root, a resume, a fetch, a done or a commit, or else empty.
	Partition string
	// Life is that of a restore.
	Life int64

	Stream string
	// Targets are in rising order.
	Targets []int64
	// Anchors is the value of tuple.anchors, or 0.
	Anchors int64
	// links counts an anchored emit's distinct links, other than to its parent.
	links int32

	// Opaque is set when an emit's digest leaves out some of its values.
	Opaque bool

	HasReceipt bool
	// hasText is set for a message id or a key, and uncountedParent for an emit with a parent and no tuple.anchors.
	hasText, hasAttempt, hasPeers, hasOffset, uncountedParent bool
	// Victim is the process that a fault was aimed at, if it names one.
	Victim     string
	peers      []string
	assignment *Assignment
	start      *startInfo
	// key orders the shapes of one process by their content.
	key string
}

// IsTracked reports whether an emit has a message id.
func (s *Shape) IsTracked() bool { return s.hasText }

// startInfo holds the attributes of a start.
type startInfo struct {
	version        int64
	worker, joined string
	topology       *Topology
	topologyLength int
	lacks          []string
}

// Place is one task in one process.
type Place struct {
	Process *Process
	Task    int64
}

// Ref identifies a span, present or not, within a run.
type Ref struct {
	id, trace uint64
}

// Exists is false for the parent of a span that names none.
func (r Ref) Exists() bool { return r.id != 0 }

// SpanID returns the span id in hex.
func (r Ref) SpanID() string { return hexID(r.id) }

func hexID(id uint64) string { return fmt.Sprintf("%016x", id) }
