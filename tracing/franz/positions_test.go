package franz_test

import (
	"context"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/franz"
)

type offsets = map[string]map[int32]kgo.Offset

func (w *world) seek(client *kgo.Client, offset int64) {
	client.SetOffsets(map[string]map[int32]kgo.EpochOffset{w.topic: {0: {Epoch: -1, Offset: offset}}})
}

// life is one instance, which finishes n records.
func (w *world) life(n int, opts ...kgo.Opt) {
	client, recorder := w.join(append(opts, kgo.DisableAutoCommit())...)
	w.finish(client, recorder, n)
	client.Close()
}

func (w *world) adjustTo(offset int64) kgo.Opt {
	return kgo.AdjustFetchOffsetsFn(func(_ context.Context, given offsets) (offsets, error) {
		given[w.topic][0] = kgo.NewOffset().At(offset)
		return given, nil
	})
}

// awaitAnswer waits until the broker has answered a fetch of a client that jumps as it begins.
func (w *world) awaitAnswer() {
	w.await(func() bool { return len(w.verify().Runs[0].Partitions) > 0 })
}

// In each reading the topic begins with ten records.
var readings = map[string]struct {
	want     string
	onlyFake bool
	play     func(w *world)
}{
	"two lives":              {want: "pass: 7 messages done, 3 owed", play: func(w *world) { w.life(4); w.life(3) }},
	"adjusted past a commit": {want: "fail no-skip nothing-lost: 7 messages done, 3 lost", play: func(w *world) { w.life(4); w.life(3, w.adjustTo(7)) }},
	"adjusted at first":      {want: "inconclusive no-skip: 3 messages done", play: func(w *world) { w.life(3, w.adjustTo(7)) }},
	"from the end, nothing is owed": {want: "inconclusive nothing-open: 4 messages done, 0 lost, 6 open", play: func(w *world) {
		client, recorder := w.join(kgo.DisableAutoCommit(), kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
		w.awaitAnswer()
		w.produceTen()
		w.finish(client, recorder, 4)
		client.Close()
	}},
	"a seek over records that were never fetched": {want: "inconclusive no-skip: 14 messages done, 1 rejected, 0 lost", play: func(w *world) {
		w.produceTen()
		// It fetches one batch at a time, and the next only once that is all polled.
		client, recorder := w.join(kgo.DisableAutoCommit(), kgo.FetchMaxPartitionBytes(1))
		w.finish(client, recorder, 9)
		recorder.Reject(&kgo.Record{Topic: w.topic, Offset: 9}, "left in the buffer")
		w.seek(client, 15)
		w.finish(client, recorder, 5)
		client.Close()
	}},
	"a seek over a buffer": {want: "fail sound-commit nothing-lost: 7 messages done, 3 lost", play: func(w *world) {
		client, recorder := w.join(kgo.DisableAutoCommit())
		w.finish(client, recorder, 4)
		w.seek(client, 7)
		w.finish(client, recorder, 3)
		client.Close()
	}},
	"a seek back": {want: "pass: 10 messages done", play: func(w *world) {
		client, recorder := w.join(kgo.DisableAutoCommit())
		w.finish(client, recorder, 10)
		w.seek(client, 2)
		w.finish(client, recorder, 3)
		client.Close()
	}},
	"a pause with work in hand": {want: "pass: 2 messages done, 8 owed", play: func(w *world) {
		client, recorder := w.join(kgo.DisableAutoCommit())
		w.finish(client, recorder, 2)
		w.poll(client, 3)
		client.PauseFetchTopics(w.topic)
		client.PollRecords(nil, 1) //nolint:staticcheck // franz-go's way not to wait
		client.ResumeFetchTopics(w.topic)
		w.poll(client, 5)
		client.Close()
	}},
	"transactions": {want: "pass: 15 messages done, 0 lost", play: func(w *world) {
		producer := w.producer(kgo.TransactionalID(w.topic))
		// With so small a limit, each answer has one batch, and some have no record.
		client, recorder := w.join(kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxPartitionBytes(1))
		w.transact(producer, "ab", kgo.TryAbort)
		w.transact(producer, "cd", kgo.TryCommit)
		w.transact(producer, "ef", kgo.TryAbort)
		w.transact(producer, "ghi", kgo.TryCommit)
		w.finish(client, recorder, 15)
		client.Close()
	}},
	"an aborted transaction of its own": {want: "pass: 10 messages done", play: func(w *world) {
		session, recorder, err := franz.NewGroupTransactSession(w.dir, w.options(kgo.TransactionalID(w.group))...)
		w.must(err)
		defer session.Close()
		for _, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit} {
			records := w.poll(session, 5)
			if w.must(session.Begin()); end == kgo.TryCommit {
				recorder.Done(records...)
			}
			_, err = session.End(w.ctx, end)
			w.must(err)
		}
	}},
	"compaction": {want: "pass: 11 messages done", onlyFake: true, play: func(w *world) {
		w.topic = "compacted"
		w.must(w.fake.CreateTopic(w.topic, 1, map[string]string{"cleanup.policy": "compact"}))
		for _, keys := range []string{"0123456789", "034", "89", "z"} {
			w.produce(w.producer(), keys)
		}
		w.fake.Compact()
		w.life(5, kgo.FetchMaxPartitionBytes(1))
		w.life(6, kgo.FetchMaxPartitionBytes(1))
	}},
	"retention before the first life": {want: "pass: 4 messages done, 2 owed", onlyFake: true, play: func(w *world) {
		w.must(w.fake.DeleteRecords(w.topic, 0, 4))
		w.life(4)
	}},
	"retention past the commit": {want: "fail no-skip nothing-lost: 7 messages done, 3 lost", onlyFake: true, play: func(w *world) {
		w.life(4)
		w.must(w.fake.DeleteRecords(w.topic, 0, 7))
		w.life(3)
	}},
}

func TestWhereTheClientReads(t *testing.T) {
	for name, c := range readings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.produceTen()
			c.play(w)
			w.want(c.want)
		})
	}
}
