package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/plain"
)

// Complete reports whether Weigh found nothing missing.
func (r *Run) Complete() bool { return len(r.Missing) == 0 }

// Weigh sets the state of each process, and says what the evidence is missing.
// It comes after the last Reject. The user vouches for the crash of the workers
// or processes in crashed. last says that no more spans will come.
func (r *Run) Weigh(crashed []string, last bool) {
	r.missBlankFiles()
	if r.mayLackCause && last {
		r.Blur(BlurOldCause)
	}
	for _, blur := range r.blurs {
		r.Missing = append(r.Missing, string(blur))
	}
	for _, want := range r.Wants() {
		r.Missing = append(r.Missing, want.sentence(r.wants[want]))
	}
	var running []string
	for _, p := range r.Processes {
		vouched := slices.Contains(crashed, p.ID) || p.Worker != "" && slices.Contains(crashed, p.Worker)
		switch wants := r.wantsOf(p, vouched); {
		case len(wants) > 0:
			p.State = Incomplete
			if !p.Running() || last && !r.goesOn(p) {
				r.Missing = append(r.Missing, p.label()+": "+strings.Join(wants, "; ")+".")
			} else {
				running = append(running, cmp.Or(p.Worker, p.ID))
			}
		case p.setAside > 0:
			p.State = Incomplete
		case p.Stop != None:
			p.State = Whole
		default:
			p.State = Lost
		}
	}
	if r.Going = !last || len(running) > 0; len(running) > 0 && last {
		r.Missing = append(r.Missing, fmt.Sprintf("The run has not ended: %s had not stopped when the last spans were written. verify --follow judges a run as it goes on.", plain.List(running)))
	}
	if len(r.wants) > 0 || r.Len() == 0 || len(running) > 0 || !last {
		return // the rest would only follow from that
	}
	if r.IsConsumer() {
		return // a group has no end, and its members come and go unassigned
	}
	if r.Topology == nil {
		r.Missing = append(r.Missing, "No start span is present, so the topology is not known.")
	} else if tasks := r.unassignedTasks(); len(tasks) > 0 {
		r.Missing = append(r.Missing, fmt.Sprintf("No assignment says which worker ran %s %s.", plain.Plural(len(tasks), "task"), plain.List(tasks)))
	}
	if !slices.ContainsFunc(r.Processes, (*Process).SawEnd) {
		r.Missing = append(r.Missing, "No process saw the run end (by stopping finished, drained or aborted): the run is still going, or the spans of whoever ended it are missing.")
	}
}

// goesOn reports whether a process was at work as long as any, in a run whose end nobody saw.
func (r *Run) goesOn(p *Process) bool {
	const silence = 3 * time.Second
	return r.Marked() && p.Unbroken() && !p.reaped && !slices.ContainsFunc(r.Processes, func(other *Process) bool {
		return other.SawEnd() && !r.IsConsumer() || other.Reached-p.Reached > int64(silence)
	})
}

// MissJournal records, before Weigh, a sign of a process that nobody names.
func (r *Run) MissJournal(sign string) {
	r.JournalUnseen = true
	r.Missing = append(r.Missing, sign+". This engine's workers do not name each other, so a worker's whole journal may be missing.")
}

func (p *Process) label() string {
	if p.Worker == "" || p.Worker == p.ID {
		return "Process " + p.Name()
	}
	return fmt.Sprintf("%s (process %s)", p.Worker, p.ID)
}

// wantsOf lists what keeps a process from being whole or lost, apart from spans that were set aside.
func (r *Run) wantsOf(p *Process, vouched bool) (wants []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			wants = append(wants, fmt.Sprintf(format, args...))
		}
	}
	// A blank file takes nothing from a process that is whole without it.
	if p.Stop == None || p.absent > 0 {
		for _, blank := range p.files.blanks {
			add(true, "its file %s %s", blank.Path, blank.Problem)
		}
	}
	if p.Spans == 0 {
		return append(wants, "it is named in "+p.namedIn+", but none of its spans is here")
	}
	if p.startedTwice {
		return append(wants, "it starts more than once, so its id is that of several processes")
	}
	add(p.malformed > 0, "%s had to be skipped as malformed", plain.Count(p.malformed, "span"))
	// Those that were set aside may be the very spans that seem missing.
	if p.setAside > 0 {
		return wants
	}
	add(p.Start == None, "its start is missing")
	if p.Start != None && r.Seq(p.Start) != 1 {
		add(true, "its start is span %d, where it should be span 1", r.Seq(p.Start))
	}
	add(p.absent > 0, "its numbering shows %s missing (%s)", plain.Count(p.absent, "span"), p.gapList())
	add(p.sharedSeqs > 0, "different spans share a number, %s", plain.Count(p.sharedSeqs, "time"))
	add(p.sharesIDs, "different spans share a trace id and a span id")
	add(p.cutEmits > 0, "%s lost links, having fewer than %s says (an SDK keeps 128 by default)", plain.Count(p.cutEmits, "emit"), contract.AttrAnchors)
	if p.Stop == None {
		add(p.reaped && p.reapedAt != p.lastSeq, "its spans end at number %d, but its journal ended at %d when it was found dead", p.lastSeq, p.reapedAt)
		add(p.files.rotated && !p.files.live && !p.reaped && len(p.files.blanks) == 0, "its journal has rotated files, but not the last one, %s.otlp", p.ID)
		const unseen = "it has no stop, so more may have followed its span %d"
		// Vouching helps only where nothing else is wrong.
		add(!p.reaped && !vouched && len(wants) > 0, unseen, p.lastSeq)
		add(!p.reaped && !vouched && len(wants) == 0, unseen+". If it crashed and this is all that it wrote, say so with --crashed %s", p.lastSeq, cmp.Or(p.Worker, p.ID))
	}
	return wants
}

func (p *Process) gapList() string {
	var parts []string
	for i, g := range p.gaps {
		switch {
		case i == gapsShown:
			parts = append(parts, "…")
		case g.first == g.last:
			parts = append(parts, fmt.Sprint(g.first))
		default:
			parts = append(parts, fmt.Sprintf("%d–%d", g.first, g.last))
		}
	}
	return plain.Plural(p.absent, "number") + " " + strings.Join(parts, ", ")
}

func (r *Run) unassignedTasks() (tasks []int64) {
	assigned := map[int64]bool{}
	for _, p := range r.Processes {
		for _, i := range p.Assigns {
			for task := range r.Shape(i).assignment.hosts {
				assigned[task] = true
			}
		}
	}
	for task := range r.Topology.byTask {
		if !assigned[task] {
			tasks = append(tasks, task)
		}
	}
	slices.Sort(tasks)
	return tasks
}
