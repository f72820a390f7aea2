package kafkatest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestFakeKeepsItsRecordsWhileDown(t *testing.T) {
	b := Fake(t)
	b.CreateTopic("orders", 2)
	b.Produce(&kgo.Record{Topic: "orders", Partition: 1, Value: []byte("a")})
	b.Stop()
	b.Start()
	if records := b.Records("orders"); len(records) != 1 || records[0].Partition != 1 {
		t.Errorf("the topic holds %v", records)
	}
	if committed := b.Committed("nobody", "orders"); len(committed) != 0 {
		t.Errorf("a new group has committed %v", committed)
	}
}
