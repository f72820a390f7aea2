package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime"
)

const watchInterval = time.Second

// topic asks the brokers about a topic, on connections that no fetch or write holds up.
// The other clients try again in silence, so it also says when they must be waiting.
type topic struct {
	name, brokers string
	client        client
	admin         *kadm.Client
	watched       chan struct{} // closed when watching has ended
}

// watchTopic does not wait for the broker. besides says what the task waits for if the topic is well.
func watchTopic(task *runtime.Task, cluster Cluster, name string, besides func() string) (*topic, error) {
	if name == "" {
		return nil, errors.New("kafka needs a topic")
	}
	client, err := cluster.connect(task, nil, kgo.RequestRetries(len(cluster.Brokers)))
	if err != nil {
		return nil, err
	}
	t := &topic{
		name: name, brokers: strings.Join(cluster.Brokers, ", "),
		client: client, admin: kadm.NewClient(client.Client), watched: make(chan struct{}),
	}
	go t.watch(task, besides)
	return t, nil
}

func (t *topic) watch(task *runtime.Task, besides func() string) {
	defer close(t.watched)
	for ctx := t.client.Context(); ; {
		_, err := t.offsets(ctx, t.admin.ListEndOffsets) // every leader must answer that
		if ctx.Err() != nil {
			return
		}
		if hopeless(err) {
			task.Abort(fmt.Errorf("cannot use topic %q at %s: %w", t.name, t.brokers, err))
			return
		}
		if task.Await(cmp.Or(t.awaited(err), besides())); !rest(ctx, watchInterval) {
			return
		}
	}
}

// awaited leaves out what varies from try to try, since each new text is logged.
func (t *topic) awaited(err error) string {
	addr := t.brokers
	switch failed, isNetwork := errors.AsType[*net.OpError](err); {
	case err == nil:
		return ""
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return fmt.Sprintf("topic %q, which the broker at %s does not have", t.name, addr)
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("no answer")
	case isNetwork:
		if err = failed.Err; failed.Addr != nil {
			addr = failed.Addr.String()
		}
	}
	return fmt.Sprintf("the broker at %s (%v)", addr, err)
}

// offsets returns what one of the admin's List methods says of each partition.
func (t *topic) offsets(ctx context.Context, list func(context.Context, ...string) (kadm.ListedOffsets, error)) (map[int32]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	listed, err := list(ctx, t.name)
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	} else if err == nil {
		err = listed.Error()
	}
	if err == nil && len(listed[t.name]) == 0 {
		err = kerr.UnknownTopicOrPartition
	}
	if err != nil {
		return nil, err
	}
	offsets := map[int32]int64{}
	listed.Each(func(o kadm.ListedOffset) { offsets[o.Partition] = o.Offset })
	return offsets, nil
}

func (t *topic) close() {
	t.client.close()
	<-t.watched
}
