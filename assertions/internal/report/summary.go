package report

import (
	"cmp"
	"slices"

	"github.com/stormproof/stormproof/assertions/internal/evidence"
	"github.com/stormproof/stormproof/assertions/internal/graph"
	"github.com/stormproof/stormproof/assertions/internal/report/explain"
	"github.com/stormproof/stormproof/assertions/internal/report/view"
	"github.com/stormproof/stormproof/assertions/internal/rules"
)

// Summarise says what happened in a run, without judging it.
func Summarise(g *graph.Graph, past *Past, jaegerUI string) Run {
	clocks, work := explain.ReadClocks(g, &past.explained), past.work.plus(g)
	n := narrator{rules.Teller{Graph: g}, clocks, jaegerUI, past}
	run := Run{
		Account: account(g, work), Aborted: g.Aborted(), ID: g.ID, Spans: g.Spans(), Totals: totals(g, work), SoFar: soFar(g), Tasks: tasks(g, clocks.ByPlace()),
		Lacks: append([]string{}, g.Lacks...), Faults: []string{}, Processes: []Process{}, Expectations: []Expectation{}, narrator: n,
		Spouts: spouts(clocks), Partitions: partitions(g), Consumer: g.IsConsumer(), Setbacks: n.setbacks(),
	}
	if g.Topology != nil {
		run.Topology = g.Topology.Name
	}
	resent := g.Resent()
	for _, p := range g.Processes {
		row := Process{ID: p.ID, Worker: p.Worker, Name: p.Name(), State: string(p.State), Stop: string(p.Ended), Spans: p.Spans}
		if p.State == evidence.Lost {
			row.Resent, row.ResentIDs = resent[p].Count, resent[p].IDs
		} else if g.Going && p.Running() {
			row.State = "running"
		}
		run.Processes = append(run.Processes, row)
	}
	for i := range g.Whole().Each(evidence.Fault) {
		run.Faults = append(run.Faults, cmp.Or(g.TextOf(i), "unnamed"))
	}
	return run
}

// Past has what a report needs of the spans that earlier windows have judged. The zero Past is that of none.
type Past struct {
	work      work
	explained explain.Past
	drawn     view.Past
}

// Close adds a closing view to the past. It returns the spans of the trees that a report may show, the most telling first.
func (p *Past) Close(g *graph.Graph) []int32 {
	p.work = p.work.plus(g)
	explain.ReadClocks(g, &p.explained).Close()
	return append(p.explained.Shown(g), p.drawn.Close(g)...)
}

// Retire takes note of the spans that are let go.
func (p *Past) Retire(g *graph.Graph, roles []evidence.Role) { p.drawn.Retire(g, roles) }

func totals(g *graph.Graph, w work) Totals {
	t := Totals{Messages: w.tracked, Roots: w.roots, Emits: g.Count(evidence.Emit), Transfers: g.Count(evidence.Transfer), Drops: g.Count(evidence.Drop)}
	for shape, n := range g.Tallies() {
		t.Copies += n * len(shape.Targets)
		switch shape.Word {
		case evidence.Acked:
			t.Acked += n
		case evidence.Failed:
			t.Failed += n
		case evidence.TimedOut:
			t.TimedOut += n
		case evidence.Abandoned:
			t.Abandoned += n
		}
	}
	return t
}

// tasks has a row for each task in each process where it worked. A task that
// never did has a row of zeros, since an idle task is worth seeing.
func tasks(g *graph.Graph, times []explain.Times) []Task {
	rows := map[evidence.Place]*Task{}
	worked := map[int64]bool{}
	row := func(place evidence.Place) *Task {
		if rows[place] == nil {
			rows[place] = &Task{Task: place.Task, Worker: place.Process.Worker, Process: place.Process.ID}
			if component := g.Topology.Component(place.Task); component != nil {
				rows[place].Component = component.ID
			}
		}
		return rows[place]
	}
	for shape, n := range g.Tallies() {
		if slices.Contains([]evidence.Op{evidence.Emit, evidence.Transfer, evidence.Ack, evidence.Fail}, shape.Op) {
			row(g.Places.At(shape.Place)).add(shape, n)
			worked[shape.Task] = true
		}
	}
	for i, shape := range g.Whole().Each(evidence.Assign) {
		for _, task := range g.AssignmentAt(i).Tasks(shape.Process) {
			if !worked[task] {
				row(evidence.Place{Process: shape.Process, Task: task})
			}
		}
	}
	for i := range g.Places.Len() {
		if task := rows[g.Places.At(i)]; task != nil {
			task.Queued, task.InBolt = latency(&times[i].Queued), latency(&times[i].InBolt)
		}
	}
	list := []Task{}
	for _, task := range rows {
		list = append(list, *task)
	}
	slices.SortFunc(list, func(a, b Task) int { return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Process, b.Process)) })
	return list
}

func (t *Task) add(shape *evidence.Shape, n int) {
	switch {
	case shape.Op == evidence.Emit:
		t.Emits += n
	case shape.Op == evidence.Ack:
		t.Acks += n
	case shape.Op == evidence.Fail:
		t.Fails += n
	case shape.Word == evidence.Local:
		t.Local += n
	default:
		t.TCP += n
	}
	t.Copies = t.Local + t.TCP
}
