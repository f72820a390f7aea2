package kafkatest

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Rebalance has a stranger join each group that has members, hold its share of the
// partitions unread, and leave after so long. It returns at once.
func (b *Broker) Rebalance(lasts time.Duration) {
	b.strangers.Go(func() {
		visit, leave := context.WithTimeout(b.running, lasts)
		defer leave()
		for group, topics := range b.awaitGroups(visit) {
			stranger, err := b.connect(
				kgo.ConsumerGroup(group), kgo.ConsumeTopics(topics...), kgo.DisableAutoCommit(),
				kgo.SessionTimeout(time.Second), kgo.HeartbeatInterval(100*time.Millisecond), kgo.RebalanceTimeout(time.Second),
				kgo.Balancers(kgo.RangeBalancer(), kgo.RoundRobinBalancer(), kgo.StickyBalancer(), kgo.CooperativeStickyBalancer()),
			)
			if err != nil {
				panic(err) // the options are fixed
			}
			defer stranger.Close()
		}
		<-visit.Done()
	})
}

// awaitGroups returns the topics of each group, once there is one with a member.
func (b *Broker) awaitGroups(ctx context.Context) map[string][]string {
	client, err := b.connect()
	if err != nil {
		panic(err) // the options are fixed
	}
	defer client.Close()
	for groups := map[string][]string{}; ; time.Sleep(20 * time.Millisecond) {
		listed, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, client)
		if err != nil {
			return nil // the visit is over
		}
		for _, g := range listed.Groups {
			if info := b.fake.GroupInfo(g.Group); info != nil && len(info.Members) > 0 && len(info.Members[0].SubscribedTopics) > 0 {
				groups[g.Group] = info.Members[0].SubscribedTopics
			}
		}
		if len(groups) > 0 || ctx.Err() != nil {
			return groups
		}
	}
}
