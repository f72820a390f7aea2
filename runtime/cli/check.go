package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/control"
	"github.com/stormproof/stormproof/runtime/internal/core"
	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/layout"
)

const aboutCheck = `Validates a topology, and prints its tasks and the workers on which they would start.
It starts nothing and writes no file.

Exit status: 0 valid, 2 a wrong call or file.`

func (p *program) check(args []string) error {
	c := p.newCommand("check", aboutCheck)
	workers := c.Int("workers", 0, "how many workers to place the tasks on (default: the file's)")
	mermaid := c.Bool("mermaid", false, "print a Mermaid diagram instead")
	c.addFluxFlags()
	path, err := c.parse(args)
	if err != nil {
		return err
	}
	file, err := c.load(path)
	if err != nil {
		return err
	}
	if *workers, err = c.workerCount(file, *workers); err != nil {
		return err
	}
	l := (*core.Plan)(file.Plan).Layout()
	if *mermaid {
		_, err = io.WriteString(os.Stdout, diagram(l))
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, componentRows(l)+"\n"+workerRows(l, *workers)); err != nil {
		return err
	}
	return table.Flush()
}

func componentRows(l *layout.Layout) string {
	var rows strings.Builder
	fmt.Fprintf(&rows, "The topology %s is valid.\n\ncomponent\ttasks\tinputs\n", setting.Printable(l.Name))
	for _, c := range l.Components {
		var inputs []string
		for _, input := range c.Inputs {
			inputs = append(inputs, fmt.Sprintf("%s (%s)", setting.Printable(input.From), describeInput(input, setting.Printable)))
		}
		if c.Spout {
			inputs = []string{"none: a spout"}
		}
		fmt.Fprintf(&rows, "%s\t%s\t%s\n", setting.Printable(c.Name), numbers(c.Tasks), strings.Join(inputs, ", "))
	}
	return rows.String()
}

// describeInput words a subscription. show makes a user's name safe to print.
func describeInput(input layout.Input, show func(string) string) string {
	text := input.Grouping
	for i, field := range input.Fields {
		if i == 0 {
			text += " by " + show(field)
		} else {
			text += ", " + show(field)
		}
	}
	if input.Stream != layout.DefaultStream {
		text += " on " + show(input.Stream)
	}
	return text
}

func workerRows(l *layout.Layout, workers int) string {
	var components [][]int
	for _, c := range l.Components {
		components = append(components, c.Tasks)
	}
	var rows strings.Builder
	rows.WriteString("worker\ttasks\n")
	for w, tasks := range control.FirstPlacement(components, workers) {
		var shares []string
		byComponent := map[*layout.Component][]int{}
		for _, task := range tasks {
			byComponent[l.ComponentOf(task)] = append(byComponent[l.ComponentOf(task)], task)
		}
		for _, c := range l.Components {
			if share := byComponent[c]; len(share) > 0 {
				shares = append(shares, setting.Printable(c.Name)+" "+numbers(share))
			}
		}
		if len(shares) == 0 {
			shares = []string{"none"}
		}
		fmt.Fprintf(&rows, "%s\t%s\n", fault.WorkerName(w+1), strings.Join(shares, ", "))
	}
	return rows.String()
}

// numbers shortens an unbroken run of tasks to its ends.
func numbers(tasks []int) string {
	if first, last := tasks[0], tasks[len(tasks)-1]; first < last && last-first == len(tasks)-1 {
		return strconv.Itoa(first) + "-" + strconv.Itoa(last)
	}
	return strings.Trim(fmt.Sprint(tasks), "[]")
}
