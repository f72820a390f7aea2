package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime"
	"github.com/stormproof/stormproof/runtime/kafka"
	"github.com/stormproof/stormproof/runtime/kafka/kafkatest"
	"github.com/stormproof/stormproof/runtime/runtimetest"
)

func TestTotalsAreExactAfterKillsAndAPartition(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.order(600)
	result := runtimetest.Run(t, s.topology(), runtimetest.Options{
		Workers: 3, Faults: []string{"restart:sum@100acks", "partition:sum@250acks+2s", "kill:orders@450acks"},
	})
	if err := s.check(result.Folder()); err != nil {
		t.Error(err)
	}
}

const partitions, customers = 4, 7

// shop is a broker, and a plain sum of the orders that were written to it.
type shop struct {
	*kafkatest.Broker
	want map[string]total
	// These shape the topology.
	group, output string
	tasks         int
}

func openShop(owner kafkatest.Owner) *shop {
	s := &shop{Broker: kafkatest.Start(owner), want: map[string]total{}, group: "totals", output: "totals", tasks: 2}
	s.CreateTopic("orders", partitions)
	s.CreateTopic("totals", 2)
	return s
}

func (s *shop) order(count int) { s.Produce(orders(count, s.want)...) }

// orders makes records, and adds them to want.
func orders(count int, want map[string]total) (records []*kgo.Record) {
	for n := range count {
		customer, cents := fmt.Sprint("customer-", n%customers), int64(100+n)
		want[customer] = total{want[customer].Orders + 1, want[customer].Cents + cents}
		records = append(records, &kgo.Record{
			Topic: "orders", Partition: int32(n % partitions), Key: []byte(customer), Value: fmt.Appendf(nil, `{"cents":%d}`, cents),
		})
	}
	return records
}

// topology is that of totals.yaml.
func (s *shop) topology() *runtime.Topology {
	source, sum := kafka.Spout("orders", kafka.Source{Cluster: s.Cluster(), Topic: "orders", Group: s.group, UntilEnd: true}), sumBolt
	source.Parallelism, sum.Parallelism = 2, s.tasks
	sum.Inputs = []runtime.Input{{From: "orders", Grouping: runtime.Fields, Fields: []string{"key"}}}
	topology := runtime.NewTopology("totals")
	topology.AddSpout(source)
	topology.AddBolt(sum)
	topology.AddBolt(kafka.Bolt("totals", kafka.Sink{Cluster: s.Cluster(), Topic: s.output}, runtime.Input{From: "sum"}))
	return topology
}

// check holds the group's offsets, the output topic and a run's state against the orders.
func (s *shop) check(folder string) error {
	if committed, ends := s.Committed(s.group, "orders"), s.Ends("orders"); !maps.Equal(committed, ends) {
		return fmt.Errorf("the group has committed %v of %v", committed, ends)
	}
	read, err := readTotals(s.Records(s.output))
	if err != nil {
		return err
	}
	stored, err := runtime.ReadState[string, total](folder, "sum", "totals")
	if err == nil && (!maps.Equal(read, s.want) || !maps.Equal(stored, s.want)) {
		return fmt.Errorf("the orders come to %v,\nthe topic to %v,\nand the state to %v", s.want, read, stored)
	}
	return err
}

// readTotals is what any reader of the output topic does: the total with the most orders wins.
func readTotals(records []*kgo.Record) (map[string]total, error) {
	newest := map[string]total{}
	for _, record := range records {
		var t total
		if err := json.Unmarshal(record.Value, &t); err != nil {
			return nil, err
		}
		if customer := string(record.Key); t.Orders > newest[customer].Orders {
			newest[customer] = t
		}
	}
	return newest, nil
}
