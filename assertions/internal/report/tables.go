package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/internal/plain"
)

const tasksShown = 40

func (p *page) tasks(run Run) {
	if len(run.Tasks) == 0 {
		return
	}
	names := processNames(run)
	rows := [][]string{{"component", "task", "worker", "emits", "copies", "local", "tcp", "acks", "fails"}}
	for _, t := range run.Tasks[:min(len(run.Tasks), tasksShown)] {
		row := taskCells(t, names)
		for _, n := range []int{t.Emits, t.Copies, t.Local, t.TCP, t.Acks, t.Fails} {
			row = append(row, plain.Number(n))
		}
		rows = append(rows, row)
	}
	p.WriteByte('\n')
	p.table("lrlrrrrrr", rows)
	if more := len(run.Tasks) - tasksShown; more > 0 {
		p.line("  … and %s; verify --format json has them all", plain.Count(more, "more row"))
	}
}

func (p *page) times(run Run) {
	names := processNames(run)
	rows := [][]string{{"bolt", "task", "worker", "queued p50", "p99", "max", "in bolt p50", "p99", "max"}}
	untimed, twoClocks := 0, false
	for _, t := range run.Tasks[:min(len(run.Tasks), tasksShown)] {
		if t.Queued.Count+t.InBolt.Count > 0 {
			rows = append(rows, slices.Concat(taskCells(t, names), latencyCells(t.Queued), latencyCells(t.InBolt)))
			untimed += t.Copies - t.Queued.Count
			twoClocks = twoClocks || t.Queued.Count > t.Local
		}
	}
	if len(rows) == 1 {
		return
	}
	p.WriteByte('\n')
	p.table("lrlrrrrrr", rows)
	if twoClocks {
		p.line("  Queued is from emit to bolt; over TCP it rests on two workers' clocks.")
	}
	if untimed > 0 {
		p.paragraph("  ", fmt.Sprintf("Queued leaves out %s: the workers' clocks disagree, or no sound time of an emit is here.", plain.Count(untimed, "copy")))
	}
}

func (p *page) spouts(run Run) {
	if len(run.Spouts) == 0 {
		return
	}
	rows := [][]string{{"spout", "messages", "replays", "acked twice", "emit to ack p50", "p99", "max"}}
	replays := 0
	for _, s := range run.Spouts[:min(len(run.Spouts), tasksShown)] {
		counts := []string{cmp.Or(s.Component, "?"), plain.Number(s.Messages), plain.Number(s.Replays), plain.Number(s.Duplicates)}
		rows = append(rows, append(counts, latencyCells(s.ToAck)...))
		replays += s.Replays
	}
	p.WriteByte('\n')
	p.table("lrrrrrr", rows)
	if more := len(run.Spouts) - tasksShown; more > 0 {
		p.line("  … and %s; verify --format json has them all", plain.Count(more, "more row"))
	}
	if replays > 0 {
		p.line("  Acked twice counts whole trees. The account has what each bolt handled more than once.")
	}
}

func processNames(run Run) map[string]string {
	names := map[string]string{}
	for _, process := range run.Processes {
		names[process.ID] = process.Name
	}
	return names
}

func taskCells(t Task, processNames map[string]string) []string {
	return []string{cmp.Or(t.Component, "?"), fmt.Sprint(t.Task), processNames[t.Process]}
}

func latencyCells(l Latency) []string {
	if l.Count == 0 {
		return []string{"-", "-", "-"}
	}
	return []string{plain.Duration(l.P50), plain.Duration(l.P99), plain.Duration(l.Max)}
}
