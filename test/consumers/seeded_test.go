// Package consumers holds the verdict on real consumer processes, with kills,
// partitions and rebalances, against the broker's own offsets and the output topic.
package consumers

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/tracing/consumer"
)

var seeds = flag.Int("seeds", len(kinds), "how many seeded runs; a seed fixes the consumer, the input and the order of faults, but not their timing")

func TestTheVerdictAgreesWithTheBroker(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			pick := func(words ...string) string { return words[random.IntN(len(words))] }
			c := newCluster(t, random, member{Kind: seed % len(kinds), Protocol: pick(slices.Sorted(maps.Keys(protocols))...)})
			gaps := pick("dense", "compacted", "transactional")
			c.fill(gaps)
			records := c.read(input)
			faults := c.play(records)
			t.Logf("%s | %s | %s | %s | %s", kinds[c.model.Kind].name, c.model.Protocol, gaps, strings.Join(faults, " "), c.judge(records))
		})
	}
}

// play runs the members through some faults, and stops them with or without work left.
func (c *cluster) play(records []*kgo.Record) (faults []string) {
	progress := func() {
		goal := c.written() + 10 + c.random.Int64N(60)
		c.within(2*session, func() bool { return c.written() >= goal }) // there may be nothing left, or nobody to do it
	}
	c.start()
	c.start()
	c.await(func() bool { return c.written() > 20 })
	faults = []string{"kill", "cut", "join", "kill", "cut", "leave"}
	c.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	faults = faults[:3+c.random.IntN(4)]
	for _, fault := range faults {
		switch victim := c.random.IntN(len(c.running)); fault {
		case "kill":
			c.kill(victim)
			c.start()
		case "cut":
			c.network.cutOff(c.running[victim].name, c.random.IntN(2) == 0)
			epoch := c.broker.GroupInfo(group).Epoch
			c.within(2*session, func() bool { return c.broker.GroupInfo(group).Epoch > epoch })
			progress()
			c.network.heal()
		case "join":
			c.start()
		case "leave":
			c.stop(victim)
		}
		progress()
	}
	if c.random.IntN(3) == 0 {
		faults = append(faults, "to-the-end")
		last := map[int32]int64{}
		for _, record := range records {
			last[record.Partition] = record.Offset
		}
		for before := int64(-1); before < c.written(); {
			before = c.written()
			c.within(2*session, func() bool { return c.committed(0) > last[0] && c.committed(1) > last[1] && c.committed(2) > last[2] })
		}
	}
	for len(c.running) > 0 {
		c.stop(0)
	}
	return faults
}

func (c *cluster) verify() assertions.Run {
	result, err := assertions.Verify([]string{c.model.Dir}, assertions.Options{})
	c.must(err)
	return result.Runs[0]
}

// judge compares the verdict with the truth, and returns the figures of both.
func (c *cluster) judge(records []*kgo.Record) string {
	written := map[string]bool{}
	for _, record := range c.read(output) {
		written[string(record.Value)] = true
	}
	below, missing := 0, 0
	for _, record := range records {
		if record.Offset < c.committed(record.Partition) {
			if below++; !written[nameOf(record)] {
				missing++
			}
		}
	}
	kind, run := kinds[c.model.Kind], c.verify()
	a, seeks, transacts := run.Account, strings.HasPrefix(kind.name, "seeks"), strings.HasSuffix(kind.name, "transactions")
	finished := a.Done + a.Rejected
	for claim, holds := range map[string]bool{
		"the evidence is complete":                       a.Complete,
		"a sound consumer passes and loses nothing":      !kind.sound || run.Verdict == assertions.Pass && missing == 0,
		"a run that lost a record does not pass":         missing == 0 || run.Verdict != assertions.Pass,
		"it fails, unless the record was never fetched":  missing == 0 || seeks || run.Verdict == assertions.Fail,
		"such a record is counted as lost or open":       seeks || a.Lost+a.Open >= missing,
		"a pass has finished all below the commits":      run.Verdict != assertions.Pass || finished >= below,
		"the output has what is finished, unless undone": transacts || finished <= len(written),
		"the account has no more than the input":         finished+a.Owed+a.Lost+a.Open <= len(records),
		"each commit that reached a broker is on record": c.allRecorded(run),
		"nothing below the broker's offsets is owed":     c.owedAfterResuming() == a.Owed,
	} {
		if !holds {
			c.Errorf("it is not so that %s: %+v\n%+v", claim, run.Missing, run.Rules)
		}
	}
	return fmt.Sprintf("%s | missing %d lost %d open %d owed %d finished %d", run.Verdict, missing, a.Lost, a.Open, a.Owed, finished)
}

func (c *cluster) allRecorded(run assertions.Run) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	recorded := map[string]int{}
	for _, p := range run.Partitions {
		recorded[p.Name] = p.Commits
	}
	for number, received := range c.commits {
		if recorded[fmt.Sprint(input, "/", number)] < received {
			return false
		}
	}
	return true
}

// owedAfterResuming adds an instance that resumes at the broker's offsets, which passes all below them.
func (c *cluster) owedAfterResuming() int {
	instance, err := consumer.Open(c.model.Dir, "kafka", group)
	c.must(err)
	for number := range int32(partitions) {
		p, err := instance.Partition(input, "", number)
		c.must(err)
		p.Resume(c.committed(number))
	}
	c.must(instance.Close())
	return c.verify().Account.Owed
}
