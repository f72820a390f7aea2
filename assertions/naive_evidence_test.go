package assertions_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
)

// naive is a second verifier, written from the contract with maps, scans and
// recursion. It shares no code with the real one. It knows one run,
// in which no different spans share a number or their ids.
type naive struct {
	// all has each span once, by process and number, and sound those that are neither malformed nor set aside.
	all, sound []*span
	topology   naiveTopology
	states     map[string]string
	complete   bool
	// marks has "!" for each rule that is violated, and else "?" for one that is unknown.
	marks map[string]string
}

type naiveTopology struct {
	TimeoutMS  int `json:"timeout_ms"`
	MaxPending int `json:"max_pending"`
	Components []naiveComponent
}

type naiveComponent struct {
	ID, Kind   string
	Durable    bool
	KeyedState bool `json:"keyed_state"`
	Stateful   bool
	DeadLetter string `json:"dead_letter"`
	Tasks      []int
	Streams    map[string][]string
	Inputs     []struct{ From, Stream, Grouping string }
}

func attr[T any](s *span, name string) (value T) {
	if s != nil {
		value, _ = s.Attributes[name].(T)
	}
	return value
}

func has(s *span, name string) bool { return s.Attributes[name] != nil }
func taskOf(s *span) int            { return attr[int](s, "task") }
func isOp(s *span, ops ...string) bool {
	return s != nil && slices.Contains(ops, attr[string](s, "op"))
}

func before(a, b *span) bool {
	return a.Process == b.Process && attr[int](a, "seq") < attr[int](b, "seq")
}

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

func first(spans []*span) *span {
	if len(spans) == 0 {
		return nil
	}
	return spans[0]
}

func newNaive(spans []*span) *naive {
	n := &naive{states: map[string]string{}, marks: map[string]string{}}
	for _, s := range spans {
		if !slices.ContainsFunc(n.all, func(other *span) bool { return s.ID == other.ID && reflect.DeepEqual(s, other) }) {
			n.all = append(n.all, s)
		}
	}
	slices.SortFunc(n.all, func(a, b *span) int {
		return cmp.Or(cmp.Compare(a.Process, b.Process), attr[int](a, "seq")-attr[int](b, "seq"))
	})
	n.sound = where(where(n.all, isWellFormed), hasRequired)
	if err := json.Unmarshal([]byte(attr[string](first(n.each("start")), "topology")), &n.topology); err != nil {
		panic(err)
	}
	n.setAsideWanting()
	n.weigh()
	return n
}

var sixteenDigits = regexp.MustCompile(`^[0-9a-f]{16}$`)

// isWellFormed judges the attributes that are there.
func isWellFormed(s *span) bool {
	oneOf := func(name string, words ...string) bool {
		return !has(s, name) || slices.Contains(words, attr[string](s, name))
	}
	isHex := func(name string) bool { return !has(s, name) || sixteenDigits.MatchString(attr[string](s, name)) }
	switch attr[string](s, "op") {
	case "emit":
		targets := slices.Sorted(slices.Values(attr[[]int](s, "targets")))
		return isHex("digest") && len(slices.Compact(targets)) == len(targets) && len(anchorIDs(s)) <= attr[int](s, "anchors")
	case "transfer":
		return oneOf("transport", "local", "tcp") && isHex("digest")
	case "drop":
		return oneOf("reason", "moved", "link", "stopped")
	case "apply":
		return oneOf("outcome", "applied", "repeated", "stale", "inherited")
	case "restore":
		return oneOf("outcome", "inherited") && isHex("digest")
	case "store":
		return oneOf("outcome", "awaiting", "matched", "unmatched") && isHex("digest")
	case "settle":
		return oneOf("outcome", "failed", "abandoned") || oneOf("outcome", "acked", "timed_out") && isHex("receipt")
	}
	return true
}

// ids are a trace id and a span id.
type ids [2]uint64

func idsOf(s *span) ids     { return ids{s.Trace, s.ID} }
func parentIDs(s *span) ids { return ids{s.Trace, s.Parent} }

func anchorIDs(emit *span) (anchors []ids) {
	if !has(emit, "anchors") {
		return nil
	}
	if emit.Parent != 0 {
		anchors = append(anchors, parentIDs(emit))
	}
	for _, link := range emit.Links {
		if !slices.Contains(anchors, idsOf(link)) {
			anchors = append(anchors, idsOf(link))
		}
	}
	return anchors
}

func (n *naive) find(wanted ids) *span {
	if i := slices.IndexFunc(n.sound, func(s *span) bool { return idsOf(s) == wanted }); i >= 0 {
		return n.sound[i]
	}
	return nil
}

func (n *naive) parent(s *span) *span { return n.find(parentIDs(s)) }

func (n *naive) each(ops ...string) []*span {
	return where(n.sound, func(s *span) bool { return isOp(s, ops...) })
}

func (n *naive) by(process, op string) []*span {
	return where(n.each(op), func(s *span) bool { return s.Process == process })
}

func (n *naive) stopReason(process string) string {
	return attr[string](first(n.by(process, "stop")), "reason")
}

func (n *naive) endedCleanly(process string) bool {
	return n.stopReason(process) == "finished" || n.stopReason(process) == "drained"
}

func assignmentIn(assign *span) (tasks map[string][]int) {
	if err := json.Unmarshal([]byte(attr[string](assign, "assignment")), &tasks); err != nil {
		panic(err)
	}
	return tasks
}

// hostAt returns the process to which a span's assignment gives a task, or "".
func (n *naive) hostAt(s *span, task int) string {
	var assignment map[string][]int
	for _, assign := range n.by(s.Process, "assign") {
		if before(assign, s) || assign == s {
			assignment = assignmentIn(assign)
		}
	}
	for process, tasks := range assignment {
		if slices.Contains(tasks, task) {
			return process
		}
	}
	return ""
}

func (n *naive) weigh() {
	unassigned := map[int]bool{}
	for _, component := range n.topology.Components {
		for _, task := range component.Tasks {
			unassigned[task] = true
		}
	}
	for _, s := range n.all {
		n.states[s.Process] = ""
	}
	for _, reap := range n.each("reap") {
		n.states[attr[string](reap, "process")] = ""
	}
	for _, assign := range n.each("assign") {
		for process, tasks := range assignmentIn(assign) {
			n.states[process] = ""
			for _, task := range tasks {
				delete(unassigned, task)
			}
		}
	}
	sawEnd, incomplete := false, false
	for process := range n.states {
		n.states[process] = n.stateOf(process)
		incomplete = incomplete || n.states[process] == "incomplete"
		sawEnd = sawEnd || n.endedCleanly(process) || n.stopReason(process) == "aborted"
	}
	n.complete = sawEnd && !incomplete && len(unassigned) == 0 && !n.missesAJournal()
}

func (n *naive) stateOf(process string) string {
	spans := where(n.all, func(s *span) bool { return s.Process == process })
	for i, s := range spans {
		if attr[int](s, "seq") != i+1 || !slices.Contains(n.sound, s) || len(anchorIDs(s)) < attr[int](s, "anchors") {
			return "incomplete"
		}
	}
	reaped := slices.ContainsFunc(n.each("reap"), func(reap *span) bool {
		return attr[string](reap, "process") == process && attr[int](reap, "last_seq") == len(spans)
	})
	switch {
	case len(n.by(process, "start")) == 0:
		return "incomplete"
	case n.stopReason(process) != "":
		return "whole"
	case reaped:
		return "lost"
	}
	return "incomplete"
}

// present records a finding, if there is one, that rests on spans that are present.
func (n *naive) present(rule string, found bool) {
	if found {
		n.marks[rule] = "!"
	}
}

func (n *naive) dagger(rule string, found bool) { n.absentFrom(rule, found) }

func (n *naive) absentFrom(rule string, found bool, recorders ...string) {
	proved := n.complete && !slices.ContainsFunc(recorders, func(p string) bool { return p != "" && n.states[p] != "whole" })
	if n.present(rule, found && proved); found && n.marks[rule] == "" {
		n.marks[rule] = "?"
	}
}

func (n *naive) absent(rule string, found bool) {
	var everyone []string
	for process := range n.states {
		everyone = append(everyone, process)
	}
	n.absentFrom(rule, found, everyone...)
}

func (n *naive) verdict() string {
	marks := fmt.Sprint(n.marks)
	switch {
	case slices.Contains([]byte(marks), '!'):
		return "fail"
	case len(n.marks) > 0, !n.complete, len(n.each("transfer")) == 0:
		return "inconclusive"
	}
	return "pass"
}
