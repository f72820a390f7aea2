package e2e

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/stormproof/stormproof/internal/kafkatest"
)

// topics are a pipeline's input, its output and its group, on a broker.
type topics struct {
	*kafkatest.Broker
	in, out, group string
	partitions     int
}

func newTopics(broker *kafkatest.Broker, name string, partitions int) topics {
	t := topics{broker, name + "-in", name + "-out", name, partitions}
	t.CreateTopic(t.in, partitions)
	t.CreateTopic(t.out, 2)
	return t
}

// orders returns the records with the keys from..to-1, dealt to the partitions.
func (t topics) orders(from, to int) (records []*kgo.Record) {
	for n := from; n < to; n++ {
		records = append(records, &kgo.Record{Topic: t.in, Partition: int32(n % t.partitions), Key: fmt.Append(nil, n), Value: []byte(`{"items":2,"cents":3}`)})
	}
	return records
}

// keys counts how often a topic has each key.
func (t topics) keys(topic string) map[string]int {
	counts := map[string]int{}
	for _, record := range t.Records(topic) {
		counts[string(record.Key)]++
	}
	return counts
}

func (t topics) caughtUp() bool { return maps.Equal(t.Committed(t.group, t.in), t.Ends(t.in)) }

// copying is a topology in which a message is given up after two seconds. Both ends take the options of access.
func (t topics) copying(until, access string) string {
	return fmt.Sprintf(`timeout: 1s
max_attempts: 2
max_pending: 20
spouts: {in: {use: kafka, with: {brokers: [%[1]s], topic: %[2]s, group: %[3]s, %[5]s %[6]s}}}
bolts:
  slow: {use: relay, with: {delay: 1ms}, inputs: [{from: in}]}
  out: {use: kafka, with: {brokers: [%[1]s], topic: %[4]s, %[6]s}, inputs: [{from: slow}]}
`, t.Addr, t.in, t.group, t.out, until, access)
}

func (s *sandbox) wantKeys(t topics, count int) {
	s.Helper()
	if keys := t.keys(t.out); len(keys) != count {
		s.Errorf("the output has %d keys, want %d", len(keys), count)
	}
}

func (s *sandbox) kafkaExample(args ...string) *process {
	return s.start(filepath.Join(bin, "kafka"), args...)
}

func (s *sandbox) billsOrders(args ...string) {
	s.kafkaExample(args...).exits(0).says("Injected fault: kill:w1@1s", "PASS", "4,000 messages done, 0 lost, 0 open",
		"has committed 4000 of 4000 orders", "has the bill of each of the 4000 orders")
}

func TestKafkaExample(t *testing.T) { newSandbox(t).billsOrders() }

// The progress line comes only after longer than a message's attempts would last.
func TestKafkaThatIsDownStallsTheRun(t *testing.T) {
	t.Parallel()
	t.Run("at the start", func(t *testing.T) {
		s, topics := newSandbox(t), newTopics(kafkatest.Fake(t), "down", 2)
		topics.Produce(topics.orders(0, 50)...)
		topics.Stop()
		file := strings.Replace(topics.copying("until: end,", ""), "spouts: {", "spouts: {numbers: {use: sequence, fields: [key, value], with: {count: 5}}, ", 1)
		run := s.worker("up", s.write("t.yaml", strings.Replace(file, "{from: slow}", "{from: slow}, {from: numbers}", 1)))
		run.says("stalled: ", "waits for the broker at "+topics.Addr, "connection refused", "holds 5 unanswered tuples")
		topics.Start()
		run.exits(0).says("55 messages done, 0 lost")
		s.wantKeys(topics, 50)
	})
	t.Run("midway", func(t *testing.T) { newSandbox(t).outlivesItsBroker(kafkatest.Fake(t)) })
}

func (s *sandbox) outlivesItsBroker(broker *kafkatest.Broker) {
	topics := newTopics(broker, "midway", 2)
	topics.Produce(topics.orders(0, 1000)...)
	run := s.worker("up", s.write("t.yaml", topics.copying("", "")))
	s.await("a commit", func() bool { return len(topics.Committed(topics.group, topics.in)) > 0 })
	topics.Stop()
	run.says("stalled: ", "waits for the broker at "+topics.Addr)
	topics.Start()
	topics.Produce(topics.orders(1000, 1010)...)
	s.await("the last commit", topics.caughtUp)
	run.drain(0).says("1,010 messages done, 0 lost")
	s.wantKeys(topics, 1010)
}

func TestKafkaTopicThatIsMissingStallsTheRun(t *testing.T) {
	s := newSandbox(t)
	topics := topics{kafkatest.Fake(t), "in", "out", "group", 1}
	run := s.worker("up", s.write("t.yaml", topics.copying("", "")), "--out", out)
	waits := func(topic string) func() bool {
		text := fmt.Sprintf(`topic \"%s\", which the broker at %s does not have`, topic, topics.Addr)
		return func() bool { return s.anyFileHolds(text) }
	}
	s.await("the spout's complaint", waits("in"))
	s.await("the bolt's complaint", waits("out"))
	topics.CreateTopic("in", 1)
	topics.Produce(topics.orders(0, 10)...)
	run.says("stalled: ", `waits for topic "out"`)
	topics.CreateTopic("out", 1)
	s.await("the last commit", topics.caughtUp)
	run.drain(0).says("10 messages done, 0 lost")
}

func TestKafkaOffsetOutOfRangeAbortsTheRun(t *testing.T) {
	t.Parallel()
	for _, stored := range []int64{2, 11} {
		t.Run(fmt.Sprint(stored), func(t *testing.T) {
			s, topics := newSandbox(t), newTopics(kafkatest.Fake(t), "gone", 1)
			topics.Produce(topics.orders(0, 10)...)
			offsets := kadm.Offsets{}
			offsets.AddOffset(topics.in, 0, stored, -1)
			s.must(kadm.NewClient(topics.Client()).CommitAllOffsets(context.Background(), topics.group, offsets))
			s.must(topics.Fake.DeleteRecords(topics.in, 0, 5))
			s.worker("up", s.write("t.yaml", topics.copying("until: end,", ""))).exits(3).
				says("aborted", fmt.Sprintf(`group "gone" is at offset %d of gone-in/0, which now runs from 5 to 10`, stored))
			if committed := topics.Committed(topics.group, topics.in); committed[0] != stored {
				t.Errorf("the offset moved to %d", committed[0])
			}
		})
	}
	t.Run("midway", func(t *testing.T) {
		s, topics := newSandbox(t), newTopics(kafkatest.Fake(t), "gone", 1)
		topics.Produce(topics.orders(0, 10)...)
		run := s.worker("up", s.write("t.yaml", topics.copying("", "")))
		s.await("the last commit", topics.caughtUp)
		topics.Fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: topics.in, Err: kerr.OffsetOutOfRange})
		run.exits(3).says("aborted", `gone-in/0 no longer has the records that group "gone" was to read next`)
	})
}
