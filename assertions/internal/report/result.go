package report

// Verdict is the judgement of a result, a run or a rule.
type Verdict string

// A result or a run is Pass, Fail or Inconclusive. A rule is Pass, Fail, Unknown or NotChecked.
const (
	// Pass means that the spans prove the rules.
	Pass Verdict = "pass"
	// Fail means that the spans prove a violation.
	Fail Verdict = "fail"
	// Inconclusive means that the spans prove neither.
	Inconclusive Verdict = "inconclusive"
	// Unknown marks a rule that the evidence cannot decide.
	Unknown Verdict = "unknown"
	// NotChecked marks a rule that could not fail, or whose findings were allowed.
	NotChecked Verdict = "not-checked"
)

// ExitCode returns the exit status of verify: 0 for Pass, 1 for Fail, and else 3.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass:
		return 0
	case Fail:
		return 1
	}
	return 3
}

// Worse returns the verdict of a whole that has these two parts.
func Worse(a, b Verdict) Verdict {
	switch {
	case a == Fail || b == Fail:
		return Fail
	case a == Inconclusive || b == Inconclusive || b == Unknown:
		return Inconclusive
	}
	return Pass
}

// Result is assertions.Result, without its methods.
type Result struct {
	Account Account  `json:"account"`
	Verdict Verdict  `json:"verdict"`
	Runs    []Run    `json:"runs"`
	Notes   []string `json:"-"`
}

// Run is the judgement of one life of a topology.
type Run struct {
	Account Account `json:"account"`
	ID      string  `json:"run"`
	// Topology is the topology's name.
	Topology string  `json:"topology"`
	Verdict  Verdict `json:"verdict"`
	// SoFar is set while the run goes on. A Pass is then only of what is proved so far.
	SoFar *SoFar `json:"so_far,omitempty"`
	// Blurred is set if judging window by window has left something unknown that the whole run at once might decide.
	Blurred bool `json:"blurred,omitempty"`
	// Record is set if spans were deleted once they had been judged.
	Record *Record `json:"record,omitempty"`
	// Spans counts the distinct spans of the contract.
	Spans  int    `json:"spans"`
	Totals Totals `json:"totals"`
	// Aborted is set when some process ended with work in flight.
	Aborted bool `json:"aborted"`
	// Lacks lists what the engine says that it cannot record.
	Lacks []string `json:"lacks"`
	// Faults lists the faults that a launcher injected.
	Faults []string `json:"faults"`
	// Missing says, a sentence each, what evidence a pass would need.
	Missing []string `json:"missing"`
	// Hints are the likely causes of an Inconclusive verdict, or of what is Missing.
	Hints      []Hint      `json:"hints"`
	Processes  []Process   `json:"processes"`
	Tasks      []Task      `json:"tasks"`
	Spouts     []Spout     `json:"spouts"`
	Partitions []Partition `json:"partitions"`
	// Consumer is set for a group of plain consumers, which has no tuples and fewer rules.
	Consumer bool `json:"consumer,omitempty"`
	// Setbacks say where trees failed or timed out, the most frequent first.
	Setbacks []Setback `json:"setbacks"`
	// Rules has every rule, and Warnings only those that occurred.
	Rules    []Rule    `json:"rules"`
	Warnings []Warning `json:"warnings"`
	// Expectations are the user's own, in their order.
	Expectations []Expectation `json:"expectations"`

	narrator narrator
}

// Expectation is the judgement of one of the user's own claims about a run.
type Expectation struct {
	// Name is the user's for it, or else Claim.
	Name string `json:"name"`
	// Claim is what was expected, and Found what the spans show.
	Claim string `json:"claim"`
	Found string `json:"found"`
	// Verdict is Pass, Fail or Unknown.
	Verdict Verdict `json:"verdict"`
	// Violations counts the messages that break a claim about the sink, and Findings are the first 200.
	Violations int       `json:"violations,omitempty"`
	Findings   []Finding `json:"findings,omitempty"`
}

// Totals counts what happened in a run.
type Totals struct {
	// Messages counts messages, and Roots their attempts.
	Messages int `json:"messages"`
	Roots    int `json:"roots"`
	// Emits counts the tuples of spouts and bolts, and Copies their targets.
	Emits     int `json:"emits"`
	Copies    int `json:"copies"`
	Transfers int `json:"transfers"`
	Drops     int `json:"drops"`
	// These count the outcomes of roots.
	Acked     int `json:"acked"`
	Failed    int `json:"failed"`
	TimedOut  int `json:"timed_out"`
	Abandoned int `json:"abandoned"`
}

// Process is one start of a worker or a launcher.
type Process struct {
	ID     string `json:"id"`
	Worker string `json:"worker"`
	// Name is how findings refer to it: Worker, unless that was started twice or is not known.
	Name string `json:"name"`
	// State is "whole", "lost" (it crashed, and all its spans are here), "running" or "incomplete".
	State string `json:"state"`
	// Stop is "finished", "drained", "aborted" or "left", if the process stopped.
	Stop  string `json:"stop,omitempty"`
	Spans int    `json:"spans"`
	// Resent counts the messages that were sent again because it crashed, and ResentIDs has the first 1,000.
	Resent    int      `json:"resent,omitempty"`
	ResentIDs []string `json:"resent_ids,omitempty"`
}

// Task counts what one task did in one process.
type Task struct {
	Component string `json:"component"`
	Task      int64  `json:"task"`
	Worker    string `json:"worker"`
	Process   string `json:"process"`
	Emits     int    `json:"emits"`
	// Copies counts those handed to the task: Local from its own process, and TCP from another.
	Copies int `json:"copies"`
	Local  int `json:"local"`
	TCP    int `json:"tcp"`
	Acks   int `json:"acks"`
	Fails  int `json:"fails"`
	// Queued runs from a copy's emit until it is handed to the task. For a TCP
	// copy that rests on two clocks, and is left out if they plainly disagree.
	Queued Latency `json:"queued,omitzero"`
	// InBolt runs from then until the task's first ack or fail of it.
	InBolt Latency `json:"in_bolt,omitzero"`
}

// Rule is the judgement of one rule in one run.
type Rule struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	// Why says why the rule is NotChecked or Unknown.
	Why string `json:"why,omitempty"`
	// Assumes is what a Pass rests on, beside the spans.
	Assumes string `json:"assumes,omitempty"`
	// Claim is what a Pass says of the things checked.
	Claim string `json:"claim"`
	// Unit is what Checked and Excused count, in the singular.
	Unit    string `json:"unit"`
	Checked int    `json:"checked"`
	// Excused counts what the rule leaves out, and Excuse says why.
	Excused    int    `json:"excused"`
	Excuse     string `json:"excuse,omitempty"`
	Violations int    `json:"violations"`
	// Unknown counts the findings that the evidence cannot decide.
	Unknown int `json:"unknown"`
	// Findings are the first few violations, and then the first few unknowns.
	Findings []Finding `json:"findings"`
}

// Warning is something that is allowed but worth knowing, or an allowed rule that did not hold.
type Warning struct {
	ID    string `json:"id"`
	Count int    `json:"count"`
	// Unit is what Count counts, in the singular.
	Unit    string `json:"unit"`
	Meaning string `json:"meaning"`
	// Denied is set when the options make the warning fail the run.
	Denied bool `json:"denied"`
	// Findings are the first few.
	Findings []Finding `json:"findings"`
}

// Finding is one example of a violation, an unknown or a warning.
type Finding struct {
	Message string `json:"message"`
	// Fault is "engine", "bolt", "spout", "consumer" or "recorder" for a violation that the spans lay on one.
	Fault string `json:"fault,omitempty"`
	// Doubt says, for an unknown, why the evidence cannot decide it.
	Doubt string `json:"doubt,omitempty"`
	// MessageID is that of the root which the tuple descends from, if any.
	MessageID string `json:"message_id,omitempty"`
	// SpanIDs show the finding. TraceID is the trace of the first.
	TraceID string   `json:"trace_id"`
	SpanIDs []string `json:"span_ids"`
	// Witness tells those spans as a story, each cause before its effect.
	Witness []Step `json:"witness"`
}
