package components_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const examples = "../../../examples/"

func TestSubscriptionExampleLogsEachValueOncePerBolt(t *testing.T) {
	r := newRun(t).startFile(examples + "subscription.yaml")
	r.prove()
	var original, tenfold []string
	for n := 1; n <= 100; n++ {
		original = append(original, fmt.Sprintf("[%d,%d]", n%10, n))
		tenfold = append(tenfold, fmt.Sprintf("[%d,%d]", n%10, 10*n))
	}
	r.expect("TestBoltOrig", original...)
	r.expect("TestBoltDouble", tenfold...)
}

func TestWordCountExampleCountsEachWordUpToItsTotal(t *testing.T) {
	r := newRun(t).startFile(examples + "wordcount.yaml")
	r.prove()
	text, err := os.ReadFile(examples + "wordcount.txt")
	r.must(err)
	var want []string
	seen := map[string]int{}
	for word := range strings.FieldsSeq(string(text)) {
		seen[word]++
		want = append(want, fmt.Sprintf("[%q,%d]", word, seen[word]))
	}
	r.expect("report", want...)
}

func TestDiamondExampleReplaysUntilAllIsAcked(t *testing.T) {
	totals := newRun(t).startFile(examples + "diamond.yaml").prove().Totals
	if totals.Messages != 40 || totals.Acked != 40 || totals.Failed < 2 {
		t.Errorf("got %+v", totals)
	}
}
