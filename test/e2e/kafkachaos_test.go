//go:build ci

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/export"
	"github.com/stormproof/stormproof/internal/kafkatest"
)

var kafkaRuns = flag.Int("kafka-chaos", 9, "how many seeded Kafka runs to make")

func TestKafkaChaos(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*kafkaRuns; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newSandbox(t).agreesWithBroker(kafkatest.Fake(t), seed) })
	}
}

func TestApacheKafka(t *testing.T) {
	broker := kafkatest.Real(t)
	t.Run("up", func(t *testing.T) {
		t.Run("example", func(t *testing.T) { newSandbox(t).billsOrders("--broker", broker.Addr) })
		for seed := *firstSeed; seed < *firstSeed+*kafkaRuns; seed += 4 {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newSandbox(t).agreesWithBroker(broker.For(t), seed) })
		}
	})
	newLoneSandbox(t).outlivesItsBroker(broker)
}

// trial is what a seed makes of a run. Nine seeds in a row have each ending with each kind of input.
type trial struct {
	topics
	records []*kgo.Record
	// poisoned is a record that the bolt always fails, or nil.
	poisoned          *kgo.Record
	deadLetters, ends bool
	settings          string
	tasks             int
	flags             []string
	// visit is when another program is in the group for a moment, or 0.
	visit time.Duration
}

func drawTrial(broker *kafkatest.Broker, seed int) trial {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	t := trial{topics: newTopics(broker, fmt.Sprint("seed-", seed), 1+random.IntN(5)), tasks: 1 + random.IntN(4), ends: seed%3 == 0}
	t.CreateTopic(t.dead(), 1)
	t.records = t.orders(0, 1500+random.IntN(1000))
	if input := seed / 3 % 3; input > 0 {
		t.poisoned, t.deadLetters = t.records[random.IntN(300)], input == 2
		t.poisoned.Value = []byte("no order")
	}
	t.Produce(t.records...)
	if random.IntN(3) == 0 {
		t.settings = "quorum: 2"
	}
	if random.IntN(3) == 0 {
		t.visit = time.Duration(300+random.IntN(700)) * time.Millisecond
	}
	// One worker of three is spared, and one is replaced if a quorum needs it.
	victims, kinds := random.Perm(3), []string{"kill", "restart", "leave", "pause", "partition"}
	duration := 1500 + random.IntN(2000)
	var faults []string
	for i, victim := range victims[:1+random.IntN(2)] {
		kind, at := kinds[random.IntN(len(kinds))], 100+random.IntN(1000)
		if i == 0 && seed%3 == 2 {
			kind, at = "kill", min(at+500, 1400)
			duration = at + 10 + random.IntN(300)
		}
		if faults = append(faults, fmt.Sprintf("%s:w%d@%dms", kind, victim+1, at)); kind == "pause" || kind == "partition" {
			faults[len(faults)-1] += fmt.Sprintf("+%dms", 500+random.IntN(2500))
		}
	}
	if len(faults) == 2 && t.settings != "" || random.IntN(3) == 0 {
		faults = append(faults, fmt.Sprintf("join@%dms", random.IntN(500)))
	}
	if t.flags = faultFlags(faults...); !t.ends {
		t.flags = append(t.flags, fmt.Sprintf("--duration=%dms", duration))
	}
	return t
}

func (t trial) dead() string { return t.group + "-dead" }

func (t trial) topology(untilEnd bool) string {
	until, deadLetter, deadBolt := "", "", ""
	if untilEnd {
		until = "until: end"
	}
	if t.deadLetters {
		deadLetter = "dead_letter: dead"
		deadBolt = fmt.Sprintf("dead: {use: kafka, with: {brokers: [%s], topic: %s}, inputs: [{from: orders, stream: dead}]}", t.Addr, t.dead())
	}
	return fmt.Sprintf(`workers: 3
max_attempts: 3
max_pending: 50
%[5]s
spouts: {orders: {use: kafka, parallelism: %[6]d, with: {brokers: [%[1]s], topic: %[2]s, group: %[3]s, %[7]s}, %[8]s}}
bolts:
  bill: {use: bill, parallelism: 2, inputs: [{from: orders}]}
  billed: {use: kafka, parallelism: 2, with: {brokers: [%[1]s], topic: %[4]s}, inputs: [{from: bill}]}
  %[9]s
`, t.Addr, t.in, t.group, t.out, t.settings, t.tasks, until, deadLetter, deadBolt)
}

// visitGroup makes two rebalances. The visitor commits nothing.
func (t trial) visitGroup() {
	time.Sleep(t.visit)
	visitor := t.Client(kgo.ConsumerGroup(t.group), kgo.ConsumeTopics(t.in), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer()), kgo.HeartbeatInterval(100*time.Millisecond), kgo.SessionTimeout(6*time.Second), kgo.RebalanceTimeout(6*time.Second))
	defer visitor.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	visitor.PollFetches(ctx)
}

// agreesWithBroker runs a trial, and then, if it was drained, another run that must deliver what was owed.
func (s *sandbox) agreesWithBroker(broker *kafkatest.Broker, seed int) {
	t := drawTrial(broker, seed)
	var visitor sync.WaitGroup
	defer visitor.Wait()
	if t.visit > 0 {
		visitor.Go(t.visitGroup)
	}
	run := s.judged(s.write("t.yaml", t.topology(t.ends)), out, t.flags...)
	visitor.Wait()
	s.Logf("%v visit=%v %s faults=%q: %s, %s", t.flags, t.visit > 0, t.settings, run.Faults, run.Verdict, run.Account.Text)
	s.wantAgreement(t, run)
	if !t.ends && !t.caughtUp() {
		s.judged(s.write("rest.yaml", t.topology(true)), "rest")
	}
	want, written := t.Ends(t.in), len(t.records)
	if t.poisoned != nil {
		if written--; !t.deadLetters {
			want[t.poisoned.Partition] = t.poisoned.Offset
		}
	}
	committed := t.Committed(t.group, t.in)
	for partition, offset := range want {
		if committed[partition] != offset {
			s.Errorf("in the end the group is at %v, want %v", committed, want)
		}
	}
	s.wantKeys(t.topics, written)
}

// judged runs a topology, which must not be aborted, and returns its verdict.
func (s *sandbox) judged(file, folder string, flags ...string) assertions.Run {
	up := s.kafkaExample(append([]string{"up", file, "--out", folder, "--no-verify"}, flags...)...).exits(0)
	verify := s.verify("--format=json", folder)
	s.await("the verdict", verify.exited)
	var result assertions.Result
	if err := json.Unmarshal([]byte(verify.stdout.String()), &result); err != nil || len(result.Runs) != 1 {
		s.Fatalf("%s left no verdict: %v", up.cmd, err)
	}
	verify.stdout.text.Reset() // the text is easier to read after a failure
	s.Cleanup(func() {
		if s.Failed() {
			s.await("the verdict", s.verify(folder).exited)
		}
	})
	return result.Runs[0]
}

func (s *sandbox) wantAgreement(t trial, run assertions.Run) {
	account, committed := run.Account, t.Committed(t.group, t.in)
	billed, dead := t.keys(t.out), t.keys(t.dead())
	acked, gaveUp, positions := s.readPositions()
	for _, record := range t.records {
		id, stored := fmt.Sprintf("%s/%d@%d", t.in, record.Partition, record.Offset), billed[string(record.Key)]+dead[string(record.Key)] > 0
		if below := record.Offset < committed[record.Partition]; below && !acked[id] || acked[id] && !stored {
			s.Fatalf("%s: committed %v, acked %v, in the output %v", id, below, acked[id], stored)
		}
	}
	for partition, offset := range committed {
		if !positions[fmt.Sprintf("%s/%d@%d", t.in, partition, offset)] {
			s.Errorf("no span has the broker's offset %d of partition %d", offset, partition)
		}
	}
	lost, rejected := 0, 0
	if t.poisoned != nil && !t.deadLetters && (t.ends || gaveUp) {
		lost = 1
	} else if t.deadLetters && (t.ends || account.Rejected > 0) {
		rejected = len(dead)
	}
	verdict := assertions.Pass
	if lost > 0 {
		verdict = assertions.Fail
	} else if run.Totals.Transfers == 0 { // it was drained before it had begun to read
		verdict = assertions.Inconclusive
	}
	repeated := len(slices.DeleteFunc(slices.Collect(maps.Values(billed)), func(count int) bool { return count == 1 }))
	for claim, holds := range map[string]bool{
		"it is proved, or fails for the poisoned record": run.Verdict == verdict,
		"no other rule is broken": run.Totals.Transfers == 0 || !slices.ContainsFunc(run.Rules, func(r assertions.Rule) bool {
			return r.ID != "nothing-lost" && (r.Verdict == assertions.Fail || r.Verdict == assertions.Unknown)
		}),
		"only the poisoned record is lost or rejected": account.Lost == lost && account.Rejected == rejected && account.Open == 0,
		"what is done is in the output":                len(acked) <= account.Done+account.Rejected && account.Done <= len(billed),
		"what is in the output is done or owed":        len(billed) <= account.Done+account.Owed,
		"a run to the end owes nothing":                !t.ends || account.Done+lost+rejected == len(t.records),
		"each repeat in the output is counted": slices.ContainsFunc(account.Repeats, func(r assertions.Repeat) bool {
			return r.Bolt == "billed" && r.Messages >= repeated
		}),
	} {
		if !holds {
			s.Errorf("want that %s; the output has %d orders, %d of them repeated, and %d dead letters", claim, len(billed), repeated, len(dead))
		}
	}
}

// readPositions finds, without the verifier, the records whose roots settled acked, and where readers resumed or committed.
func (s *sandbox) readPositions() (acked map[string]bool, gaveUp bool, positions map[string]bool) {
	acked, positions = map[string]bool{}, map[string]bool{}
	ids, settled := map[export.Ref]string{}, []export.Ref{}
	_, err := export.Read([]string{s.path(out)}, nil, func(span *export.Span) {
		values := map[string]string{}
		for _, a := range span.Attributes {
			values[string(a.Key)] = cmp.Or(string(a.Text), fmt.Sprint(a.Number))
		}
		switch place := values[contract.AttrPartition] + "@" + values[contract.AttrOffset]; values[contract.AttrOp] {
		case contract.OpEmit:
			ids[span.Ref] = place
		case contract.OpCommit, contract.OpResume:
			positions[place] = true
		case contract.OpGiveUp:
			gaveUp = true
		case contract.OpSettle:
			if values[contract.AttrOutcome] == "acked" {
				settled = append(settled, export.Ref{Trace: span.Trace, ID: span.Parent})
			}
		}
	})
	s.must(err)
	for _, root := range settled {
		acked[ids[root]] = true
	}
	return acked, gaveUp, positions
}
