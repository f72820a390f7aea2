package topofile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// backwards lists relays so that each comes before the one that feeds it.
func backwards(length int, fields string) string {
	return fmt.Sprintf("spouts: {b%d: {command: [sh], fields: [%s]}}\nbolts:\n", length, fields) +
		numbered(length, "  b%d: {use: relay, inputs: [{from: b%d}]}\n")
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("x", 300_000)
	for _, c := range [][3]string{
		{oneSpout + "name: " + long, ":3: name: ", "has 300000 bytes; the limit is 1024"},
		{oneSpout + "  ? " + long + "\n  : {use: sequence}", ":3: ", "the limit is 1024"},
		{bolt("use: log", "inputs: [{from: "+long+"}]"), ":6: bolts.b.inputs.0.from: ", "the limit is 1024"},
		{"spouts:\n" + numbered(10_001, "  s%[1]d: {}\n"), ":10002: ", `"s10000" is one too many`},
		{"a0: &a0 " + long + "\n" + numbered(40, "a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n"), ":6: ", "with its aliases written out"},
		{spout("command: [sh]", "fields: ["+numbered(1001, "f%[1]d,")+"]"), ":4: spouts.s.fields: ", "at most 1000 fields"},
		{backwards(100, numbered(1000, long[:100]+"%[1]d,")), ": bolts.", "the fields of all streams together"},
		{oneSpout + "expect:\n" + strings.Repeat("- {count: acked}\n", 10_001), ":10004: expect.10000: ", "the limit is 10000"},
	} {
		_, err := Parse("t.yaml", []byte(c[0]))
		if err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), c[2]) || len(err.Error()) > 300 {
			t.Errorf("got %.300v, want %s…%s", err, c[1], c[2])
		}
	}
}

// Allocations stand in for time, which a busy machine would distort.
func TestCheckingABackwardChainIsLinear(t *testing.T) {
	work := func(length int) float64 {
		source := backwards(length, "v") + "expect: [{count: acks}]"
		return testing.AllocsPerRun(1, func() {
			if _, l := parse(t, source); !slices.Equal(l.Streams[0].Fields, []string{"v"}) {
				t.Errorf("the end of the chain has the fields %q", l.Streams[0].Fields)
			}
		})
	}
	if short, long := work(999), work(9999); long > 11*short {
		t.Errorf("ten times the bolts take %.0f times the work", long/short)
	}
}
