package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/stormproof/stormproof/internal/plain"
)

// measureOf names a figure, and says how a pair of them is judged.
type measureOf struct {
	name, unit string
	// The ratio is ours to the baseline's. Its median is to be at least or at most this, if one is set.
	atLeast, atMost float64
}

type row struct {
	measureOf
	subject, against string
	ours, baseline   []float64
}

// table gathers a pair of figures for each row in each round.
type table struct{ rows []*row }

func (t *table) add(m measureOf, subject string, ours float64, against string, baseline float64) {
	i := slices.IndexFunc(t.rows, func(r *row) bool { return r.name == m.name && r.subject == subject })
	if i < 0 {
		// Rows of one measure stay together.
		i = len(t.rows)
		for at, r := range t.rows {
			if r.name == m.name {
				i = at + 1
			}
		}
		t.rows = slices.Insert(t.rows, i, &row{measureOf: m, subject: subject, against: against})
	}
	t.rows[i].ours, t.rows[i].baseline = append(t.rows[i].ours, ours), append(t.rows[i].baseline, baseline)
	fmt.Fprintf(os.Stderr, "  %s, %s: %s, and %s %s %s\n", m.name, subject, figure(ours), against, figure(baseline), m.unit)
}

// addMean adds the geometric means of the latest pairs in the rows of another measure.
func (t *table) addMean(m, of measureOf) {
	var ours, baseline, count float64
	var against string
	for _, r := range t.rows {
		if last := len(r.ours) - 1; r.measureOf == of {
			ours, baseline, count, against = ours+math.Log(r.ours[last]), baseline+math.Log(r.baseline[last]), count+1, r.against
		}
	}
	t.add(m, plain.Count(int(count), "row"), math.Exp(ours/count), against, math.Exp(baseline/count))
}

func (t *table) print(out io.Writer) error {
	if len(t.rows) == 0 {
		return nil
	}
	text := "measure\tof\tours\tbaseline\tratio (least to most)\trounds\ttarget\n"
	for _, r := range t.rows {
		var ratios []float64
		for round := range r.ours {
			ratios = append(ratios, r.ours[round]/r.baseline[round])
		}
		text += fmt.Sprintf("%s\t%s\t%s %s\t%s %s\t%s (%s to %s)\t%d\t%s\n", r.name, r.subject, figure(median(r.ours)), r.unit,
			r.against, figure(median(r.baseline)), figure(median(ratios)), figure(slices.Min(ratios)), figure(slices.Max(ratios)), len(ratios), r.judge(median(ratios), slices.Min(ratios)))
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(w, text); err != nil {
		return err
	}
	return w.Flush()
}

func (m measureOf) judge(ratio, least float64) string {
	outcome := map[bool]string{true: "met", false: "MISSED"}
	switch {
	case !(least > 0):
		return "NOT MEASURED"
	case m.atLeast > 0:
		return "at least " + figure(m.atLeast) + ": " + outcome[ratio >= m.atLeast]
	case m.atMost > 0:
		return "at most " + figure(m.atMost) + ": " + outcome[ratio <= m.atMost]
	}
	return "none"
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// figure keeps three digits, and writes no exponent.
func figure(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
