package consumers

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	partitions         = 3
	session, heartbeat = 600 * time.Millisecond, 100 * time.Millisecond
)

// cluster is the brokers and the members of one seeded run.
type cluster struct {
	*testing.T
	ctx     context.Context
	random  *rand.Rand
	broker  *kfake.Cluster
	network network
	model   member
	started int
	running []*process

	mu sync.Mutex
	// commits counts, by partition, those that reached a broker.
	commits [partitions]int
}

type process struct {
	name    string
	command *exec.Cmd
	stdin   io.Closer
}

func newCluster(t *testing.T, random *rand.Rand, model member) *cluster {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	c := &cluster{T: t, ctx: ctx, random: random, model: model, network: network{cuts: map[string]*cut{}}}
	var err error
	c.broker, err = kfake.NewCluster(kfake.NumBrokers(1+random.IntN(3)), kfake.ListenFn(c.network.listen), kfake.SeedTopics(1, output),
		kfake.GroupMinSessionTimeout(session), kfake.BrokerConfigs(map[string]string{
			"group.consumer.session.timeout.ms": fmt.Sprint(session.Milliseconds()), "group.consumer.heartbeat.interval.ms": fmt.Sprint(heartbeat.Milliseconds()),
		}))
	c.must(err)
	c.model.Brokers, c.model.Dir = c.broker.ListenAddrs(), t.TempDir()
	c.broker.Control(c.countCommits)
	t.Cleanup(func() {
		for len(c.running) > 0 {
			c.kill(0)
		}
		c.network.heal()
		c.broker.Close()
		cancel()
	})
	return c
}

func (c *cluster) must(err error) {
	if err != nil {
		c.Helper()
		c.Fatal(err)
	}
}

func (c *cluster) countCommits(request kmsg.Request) (kmsg.Response, error, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch request := request.(type) {
	case *kmsg.OffsetCommitRequest:
		for _, t := range request.Topics {
			for _, p := range t.Partitions {
				c.commits[p.Partition]++
			}
		}
	case *kmsg.TxnOffsetCommitRequest:
		for _, t := range request.Topics {
			for _, p := range t.Partitions {
				c.commits[p.Partition]++
			}
		}
	}
	return nil, nil, false
}

// fill writes the input. With gaps, compaction or aborted transactions take out some offsets.
func (c *cluster) fill(gaps string) {
	policy, opts := "delete", []kgo.Opt{kgo.SeedBrokers(c.model.Brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0)}
	switch gaps {
	case "compacted":
		policy = "compact"
	case "transactional":
		opts = append(opts, kgo.TransactionalID("filler"))
	}
	c.must(c.broker.CreateTopic(input, partitions, map[string]string{"cleanup.policy": policy}))
	client, err := kgo.NewClient(opts...)
	c.must(err)
	defer client.Close()
	for range 100 {
		var batch []*kgo.Record
		for range 1 + c.random.IntN(20) {
			batch = append(batch, &kgo.Record{Topic: input, Partition: c.random.Int32N(partitions), Key: fmt.Append(nil, c.random.IntN(400)), Value: []byte("an order")})
		}
		if gaps == "transactional" {
			c.must(client.BeginTransaction())
		}
		if c.must(client.ProduceSync(c.ctx, batch...).FirstErr()); gaps == "transactional" {
			c.must(client.EndTransaction(c.ctx, c.random.IntN(4) > 0))
		}
	}
	c.broker.Compact()
}

// start returns once the new member has a journal.
func (c *cluster) start() {
	c.started++
	m := c.model
	m.Name = fmt.Sprintf("member-%02d", c.started)
	settings, err := json.Marshal(m)
	c.must(err)
	p := &process{name: m.Name, command: exec.CommandContext(c.ctx, os.Args[0])}
	p.command.Env, p.command.Stderr = append(os.Environ(), memberVariable+"="+string(settings)), c.Output()
	p.stdin, err = p.command.StdinPipe()
	c.must(err)
	stdout, err := p.command.StdoutPipe()
	c.must(err)
	c.must(p.command.Start())
	c.running = append(c.running, p)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	c.must(err)
}

func (c *cluster) take(i int) *process {
	p := c.running[i]
	c.running = append(c.running[:i], c.running[i+1:]...)
	return p
}

func (c *cluster) kill(i int) {
	p := c.take(i)
	_, _ = p.command.Process.Kill(), p.command.Wait()
}

func (c *cluster) stop(i int) {
	p := c.take(i)
	c.must(p.stdin.Close())
	c.must(p.command.Wait())
}

// within waits for a condition, and reports whether it came in time.
func (c *cluster) within(patience time.Duration, condition func() bool) bool {
	for began := time.Now(); !condition(); time.Sleep(2 * time.Millisecond) {
		if c.must(c.ctx.Err()); time.Since(began) > patience {
			return false
		}
	}
	return true
}

func (c *cluster) await(condition func() bool) { c.within(time.Hour, condition) }

func (c *cluster) written() int64 { return c.broker.PartitionInfo(output, 0).HighWatermark }

// committed returns the broker's offset, or 0.
func (c *cluster) committed(partition int32) int64 {
	if info := c.broker.GroupInfo(group); info != nil {
		return info.Commits[input][partition].Offset
	}
	return 0
}

// read returns what a plain reader of committed records finds in a topic.
func (c *cluster) read(topic string) (records []*kgo.Record) {
	ends := map[int32]int64{}
	c.await(func() bool { // for a dead member's transaction to time out
		for _, p := range c.broker.PartitionInfos(topic) {
			if ends[p.Partition] = p.HighWatermark; p.LastStableOffset < p.HighWatermark {
				return false
			}
		}
		return true
	})
	client, err := kgo.NewClient(kgo.SeedBrokers(c.model.Brokers...), kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	c.must(err)
	defer client.Close()
	for len(ends) > 0 {
		fetches := client.PollFetches(c.ctx)
		c.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
	}
	return records
}
