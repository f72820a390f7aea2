package franz_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/stormproof/stormproof/tracing/franz"
)

func (w *world) rawCommit(client *kgo.Client, offset int64) *kmsg.OffsetCommitRequest {
	metadata := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &w.topic}}}
	topics, err := metadata.RequestWith(w.ctx, client)
	w.must(err)
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = w.group
	request.MemberID, request.Generation = client.GroupMetadata()
	request.Topics = []kmsg.OffsetCommitRequestTopic{{
		Topic: w.topic, TopicID: topics.Topics[0].TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Offset: offset, LeaderEpoch: -1}},
	}}
	return request
}

// Each way commits ten records that are not done, which shows only if the commit is on record.
var waysToCommit = map[string]func(w *world, opts []kgo.Opt){
	"automatic": func(w *world, opts []kgo.Opt) {
		client, _ := w.join(append(opts, kgo.GreedyAutoCommit(), kgo.AutoCommitInterval(100*time.Millisecond))...)
		w.poll(client, 10)
		w.await(func() bool { return client.CommittedOffsets()[w.topic][0].Offset == 10 })
		client.Close()
	},
	"on close": func(w *world, opts []kgo.Opt) {
		client, _ := w.join(append(opts, kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Hour))...)
		client.MarkCommitRecords(w.poll(client, 10)...)
		client.Close()
	},
	"on revoke": func(w *world, opts []kgo.Opt) {
		client, _ := w.join(append(opts, kgo.DisableAutoCommit(), kgo.OnPartitionsRevoked(func(_ context.Context, client *kgo.Client, _ map[string][]int32) {
			_ = client.CommitUncommittedOffsets(context.Background()) // the verdict tells
		}))...)
		w.poll(client, 10)
		client.LeaveGroup()
		client.Close()
	},
	"manual": func(w *world, opts []kgo.Opt) {
		client, _ := w.join(append(opts, kgo.DisableAutoCommit())...)
		w.must(client.CommitRecords(context.Background(), w.poll(client, 10)...))
		client.Close()
	},
	"raw": func(w *world, opts []kgo.Opt) {
		client, _ := w.join(append(opts, kgo.DisableAutoCommit())...)
		w.poll(client, 10)
		_, err := w.rawCommit(client, 10).RequestWith(w.ctx, client)
		w.must(err)
		client.Close()
	},
	"transactional": func(w *world, opts []kgo.Opt) {
		session, _, err := franz.NewGroupTransactSession(w.dir, w.options(append(opts, kgo.TransactionalID(w.group))...)...)
		w.must(err)
		defer session.Close()
		w.poll(session, 10)
		w.must(session.Begin())
		_, err = session.End(w.ctx, kgo.TryCommit)
		w.must(err)
	},
}

var protocols = map[string][]kgo.Opt{"classic": nil, "KIP-848": {kgo.ServerSideBalancer()}, "Kafka 2.8": {kgo.MaxVersions(kversion.V2_8_0())}}

func testEveryCommit(t *testing.T, newWorld func(*testing.T) *world) {
	for protocol, opts := range protocols {
		for name, commit := range waysToCommit {
			t.Run(protocol+"/"+name, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				w.produceTen()
				commit(w, opts)
				w.want("fail sound-commit nothing-lost: 0 messages done, 10 lost")
			})
		}
	}
}

func TestEveryCommitIsRecorded(t *testing.T) {
	testEveryCommit(t, func(t *testing.T) *world { return newWorld(t) })
}

func TestACommitByTopicIDIsOnDiskBeforeTheBrokerHasIt(t *testing.T) {
	w := newWorld(t)
	w.produceTen()
	var version int16
	var recorded int
	w.fake.ControlKey(kmsg.OffsetCommit.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		version, recorded = request.GetVersion(), w.verify().Runs[0].Partitions[0].Commits
		return nil, nil, false
	})
	client, recorder := w.join(kgo.DisableAutoCommit(), kgo.ServerSideBalancer())
	records := w.poll(client, 10)
	if fetched := w.verify().Runs[0].Partitions[0].Unfinished; fetched != 10 {
		t.Errorf("%d records are on disk as the poll returns", fetched)
	}
	recorder.Done(records[:9]...)
	recorder.Reject(records[9], "no such customer")
	w.must(client.CommitRecords(w.ctx, records...))
	client.Close()
	if w.want("pass: 9 messages done, 1 rejected"); version < 10 || recorded != 1 {
		t.Errorf("the broker had version %d with %d commits on disk", version, recorded)
	}
}

func TestCommitsThatAreNotTheGroups(t *testing.T) {
	w := newWorld(t)
	w.produceTen()
	client, recorder := w.join(kgo.DisableAutoCommit(), kgo.RequestRetries(0))
	w.finish(client, recorder, 5)

	request := w.rawCommit(client, 10)
	request.Topics[0].TopicID[0]++
	if _, err := request.RequestWith(w.ctx, client); err == nil || !strings.Contains(err.Error(), "cannot be recorded") {
		t.Error("a commit for an unknown topic id:", err)
	}
	request = w.rawCommit(client, 10)
	request.Group = "another"
	_, err := request.RequestWith(w.ctx, client)
	w.must(err)
	client.Close()
	w.want("pass: 5 messages done, 5 owed")
}

func TestAFreshBrokerInAnOldFolder(t *testing.T) {
	dir := t.TempDir()
	var w *world
	for _, n := range []int{10, 4} {
		w = newWorld(t, kfake.ClusterID("the same"))
		w.dir = dir
		w.produceTen()
		client, recorder := w.join(kgo.DisableAutoCommit())
		w.finish(client, recorder, n)
		client.Close()
	}
	w.want("pass: 14 messages done, 6 owed")
}
