package consumer_test

import (
	"fmt"
	"log"
	"os"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/tracing/consumer"
)

// client stands for any client of a log. Its offsets have a gap, as after compaction.
type client struct{ committed int64 }

func (*client) poll() []int64         { return []int64{0, 1, 4, 5} }
func (c *client) commit(offset int64) { c.committed = offset }

// Any client can be recorded, if each of its commits passes through code of yours.
func Example() {
	dir, err := os.MkdirTemp("", "traces")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	instance, err := consumer.Open(dir, "kafka", "billing")
	check(err)
	partition, err := instance.Partition("orders", "", 0)
	check(err)

	var c client
	partition.Resume(c.committed)
	offsets := c.poll()
	partition.Fetch(offsets...)
	for _, offset := range offsets[:3] {
		partition.Done(offset)
		check(partition.Commit(offset + 1))
		c.commit(offset + 1)
	}
	check(instance.Close())

	result, err := assertions.Verify([]string{dir}, assertions.Options{})
	check(err)
	fmt.Println(result.Verdict, result.Account.Text)
	// Output: pass 3 messages done, 1 owed, 0 lost, 0 open. Fetched more than once: none.
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
