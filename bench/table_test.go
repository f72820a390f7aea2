package main

import (
	"strings"
	"testing"
)

func TestRatiosPairTheFiguresOfOneRound(t *testing.T) {
	var tab table
	for _, pair := range [][2]float64{{100, 50}, {900, 100}, {1234, 500}} {
		tab.add(measureOf{name: "rate", unit: "a second", atLeast: 3}, "work", pair[0], "other", pair[1])
	}
	var out strings.Builder
	if err := tab.print(&out); err != nil {
		t.Fatal(err)
	}
	const want = "rate work 900 a second other 100 2.47 (2 to 9) 3 at least 3: MISSED"
	if got := strings.Join(strings.Fields(out.String()), " "); !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}

func TestAFigureOfZeroMeetsNoTarget(t *testing.T) {
	if got := (measureOf{atMost: 1}).judge(0.5, 0); got != "NOT MEASURED" {
		t.Errorf("got %q", got)
	}
}

func TestTheMeanIsGeometricAndOfOneMeasure(t *testing.T) {
	var all table
	all.add(throughput, "one", 100, "Storm", 100)
	all.add(throughput, "two", 1600, "Storm", 100)
	all.add(memory, "one", 7, "Storm", 9)
	all.addMean(overall, throughput)
	if mean := all.rows[len(all.rows)-1]; figure(mean.ours[0]) != "400" || figure(mean.baseline[0]) != "100" {
		t.Errorf("the means are %v and %v", mean.ours, mean.baseline)
	}
}
