package franz_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/tracing/franz"
)

// world is a broker with a topic of one partition, and a group's folder.
type world struct {
	testing.TB
	ctx               context.Context
	dir, topic, group string
	// fake is nil on a real broker.
	fake *kfake.Cluster
	// reach is how any client gets to the broker.
	reach []kgo.Opt
}

func newWorld(t testing.TB, opts ...kfake.Opt) *world {
	fake, err := kfake.NewCluster(append(opts, kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	w := worldAt(t, fake.ListenAddrs(), "orders")
	w.fake = fake
	return w
}

func worldAt(t testing.TB, brokers []string, topic string) *world {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	return &world{TB: t, ctx: ctx, dir: t.TempDir(), topic: topic, group: "of-" + topic, reach: []kgo.Opt{kgo.SeedBrokers(brokers...)}}
}

func (w *world) must(err error) {
	if err != nil {
		w.Helper()
		w.Fatal(err)
	}
}

func (w *world) producer(opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(slices.Concat(w.reach, opts, []kgo.Opt{kgo.DefaultProduceTopic(w.topic), kgo.ManualFlushing()})...)
	w.must(err)
	w.Cleanup(client.Close)
	return client
}

// produce writes one batch, with a record for each key.
func (w *world) produce(client *kgo.Client, keys string) {
	var written kgo.FirstErrPromise
	for _, key := range keys {
		client.Produce(w.ctx, kgo.KeyStringRecord(string(key), "the order's text"), written.Promise())
	}
	w.must(client.Flush(w.ctx))
	w.must(written.Err())
}

func (w *world) produceTen() { w.produce(w.producer(), "0123456789") }

func (w *world) transact(client *kgo.Client, keys string, end kgo.TransactionEndTry) {
	w.must(client.BeginTransaction())
	w.produce(client, keys)
	w.must(client.EndTransaction(w.ctx, end))
}

func (w *world) options(opts ...kgo.Opt) []kgo.Opt {
	return slices.Concat(w.reach, []kgo.Opt{kgo.ConsumerGroup(w.group), kgo.ConsumeTopics(w.topic), kgo.FetchMaxWait(20 * time.Millisecond)}, opts)
}

func (w *world) join(opts ...kgo.Opt) (*kgo.Client, *franz.Recorder) {
	client, recorder, err := franz.NewClient(w.dir, w.options(opts...)...)
	w.must(err)
	w.Cleanup(client.Close)
	return client, recorder
}

type poller interface {
	PollRecords(context.Context, int) kgo.Fetches
}

func (w *world) poll(client poller, n int) (records []*kgo.Record) {
	for len(records) < n {
		fetches := client.PollRecords(w.ctx, n-len(records))
		w.must(fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

// finish is the sound way through n records.
func (w *world) finish(client *kgo.Client, recorder *franz.Recorder, n int) {
	records := w.poll(client, n)
	recorder.Done(records...)
	w.must(client.CommitRecords(w.ctx, records...))
}

func (w *world) await(condition func() bool) {
	for !condition() {
		w.must(w.ctx.Err())
		time.Sleep(5 * time.Millisecond)
	}
}

func (w *world) verify() *assertions.Result {
	result, err := assertions.Verify([]string{w.dir}, assertions.Options{})
	w.must(err)
	return result
}

// want takes a gist such as "fail sound-commit: 9 messages done, 1 lost".
func (w *world) want(gist string) {
	w.Helper()
	result := w.verify()
	got := string(result.Verdict)
	for _, rule := range result.Runs[0].Rules {
		if len(rule.Findings) > 0 {
			got += " " + rule.ID
		}
	}
	for _, warning := range result.Runs[0].Warnings {
		got += " " + warning.ID
	}
	if got = fmt.Sprintf("%s: %s", got, result.Account.Text); !strings.HasPrefix(got, gist) {
		w.Errorf("got %q, want %q\n%+v", got, gist, result.Runs[0].Rules)
	}
}
