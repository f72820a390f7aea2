//go:build ci

package storm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/kafkatest"
)

const (
	partitions = 3
	// Of the records that a reader is given, every tenth is a tombstone, which the spout skips.
	orders = 300
)

func TestKafkaSpout(t *testing.T) {
	broker := kafkatest.Real(t)
	fillWithGaps(t, broker)

	t.Run("a kill, a rebalance and retries", func(t *testing.T) {
		dir := onStorm(t, []string{"--kill-worker", "orders", "--rebalance", "5s"}, kafkaFile(t, broker, "upset", "10ms", "50ms"))
		judged := judge(t, dir, assertions.Options{}, assertions.Pass)
		equal(t, "messages done", judged.Account.Done, orders)
		equal(t, "the crashed warning", warns(judged, "crashed"), true)
		equal(t, "some roots failed", judged.Totals.Failed > 0, true)
		equal(t, "sound-commit", rule(t, judged, "sound-commit").Verdict, assertions.Pass)
		equal(t, "no-skip", rule(t, judged, "no-skip").Verdict, assertions.Pass)
		equal(t, "records beyond the broker's offsets", uncommitted(t, broker.For(t), "upset", judged), 0)
	})

	t.Run("stopped half way", func(t *testing.T) {
		dir := onStorm(t, []string{"--workers", "1", "--duration", "5s"}, kafkaFile(t, broker, "stopped", "10ms", "100ms", "max_pending: 20", "max_pending: 2"))
		judged := judge(t, dir, assertions.Options{}, assertions.Pass)
		if owed, ahead := judged.Account.Owed, uncommitted(t, broker.For(t), "stopped", judged); owed == 0 || owed > ahead {
			t.Errorf("%d records are owed, and the broker would deliver %d", owed, ahead)
		}
	})

	t.Run("settings that lose records", func(t *testing.T) {
		dir := onStorm(t, []string{"--workers", "1"},
			kafkaFile(t, broker, "no-retries", "max_attempts: 0", "max_attempts: 1", "timeout: 3s", "timeout: 60s"),
			kafkaFile(t, broker, "at-most-once", "until: end", "until: end, guarantee: at_most_once"))
		const failed = orders * 9 / 10 / 25
		for group, lost := range map[string][2]int{"no-retries": {failed, 0}, "at-most-once": {0, failed}} {
			judged := judge(t, filepath.Join(dir, group), assertions.Options{}, assertions.Fail)
			for _, r := range judged.Rules {
				equal(t, group+": "+r.ID+" fails", r.Verdict == assertions.Fail, r.ID == "sound-commit" || r.ID == "nothing-lost")
			}
			equal(t, group+": messages and untracked copies lost", [2]int{judged.Account.Lost, judged.Account.Untracked.Lost}, lost)
			equal(t, group+": records beyond the broker's offsets", uncommitted(t, broker.For(t), group, judged), 0)
		}
	})
}

// fillWithGaps writes the orders in transactions, and aborts one after each.
func fillWithGaps(t *testing.T, broker *kafkatest.Broker) {
	broker.CreateTopic("orders", partitions)
	client := broker.Client(kgo.TransactionalID("shop"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	write := func(from, to int, end kgo.TransactionEndTry) {
		var records []*kgo.Record
		for n := from; n < to; n++ {
			record := &kgo.Record{Topic: "orders", Partition: int32(n % partitions), Key: fmt.Append(nil, n)}
			if n%10 != 0 {
				record.Value = []byte("order")
			}
			records = append(records, record)
		}
		must(t, client.BeginTransaction())
		must(t, client.ProduceSync(t.Context(), records...).FirstErr())
		must(t, client.EndTransaction(t.Context(), end))
	}
	for n := 0; n < orders; n += 60 {
		write(n, n+60, kgo.TryCommit)
		write(n, n+9, kgo.TryAbort)
	}
}

// kafkaFile copies the example under a name that is also its group, with pairs of old and new text.
func kafkaFile(t *testing.T, broker *kafkatest.Broker, name string, changes ...string) string {
	example, err := os.ReadFile(filepath.Join(repository, topologies, "kafka.yaml"))
	must(t, err)
	changed := strings.NewReplacer(slices.Concat(changes, []string{"127.0.0.1:9092", broker.Addr, "billing", name})...).Replace(string(example))
	path := filepath.Join(t.TempDir(), name+".yaml")
	must(t, os.WriteFile(path, []byte(changed), 0o600))
	return path
}

// uncommitted wants the verdict's commits to be the broker's, and counts the records that the group would get next.
func uncommitted(t *testing.T, broker *kafkatest.Broker, group string, judged assertions.Run) (n int) {
	t.Helper()
	committed := broker.Committed(group, "orders")
	brokers, recorded := map[string]int64{}, map[string]int64{}
	for partition, offset := range committed {
		brokers[fmt.Sprint("orders/", partition)] = offset
	}
	for _, partition := range judged.Partitions {
		if partition.Committed != nil {
			recorded[partition.Name] = *partition.Committed
		}
	}
	equal(t, group+": the last commits", fmt.Sprint(recorded), fmt.Sprint(brokers))
	for _, record := range broker.Records("orders") {
		if record.Offset >= committed[record.Partition] {
			n++
		}
	}
	return n
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
