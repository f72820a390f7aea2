package consumers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/tracing/franz"
)

const input, output, group = "orders", "billed", "billing"

// memberVariable holds a member's settings, and makes this program that member.
const memberVariable = "STORMPROOF_TEST_MEMBER"

func TestMain(m *testing.M) {
	if settings := os.Getenv(memberVariable); settings != "" {
		var self member
		check(json.Unmarshal([]byte(settings), &self))
		self.run()
		return
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// member is one consumer process. It copies records to the output until its standard input ends.
type member struct {
	Name, Dir, Protocol string
	Brokers             []string
	Kind                int

	ctx      context.Context
	client   *kgo.Client
	recorder *franz.Recorder
}

var kinds = []struct {
	name  string
	sound bool
	run   func(*member)
}{
	{"commits each batch", true, (*member).commitsBatches},
	{"commits automatically", true, (*member).commitsAutomatically},
	{"marks after handlers side by side", true, (*member).marksAfterHandlers},
	{"commits in transactions", true, (*member).transacts},
	{"commits on poll", false, (*member).commitsOnPoll},
	{"works in the background", false, (*member).worksInBackground},
	{"skips failures", false, (*member).skipsFailures},
	{"seeks ahead", false, (*member).seeksAhead},
}

var protocols = map[string]kgo.Opt{
	"eager": kgo.Balancers(kgo.RangeBalancer()), "cooperative": kgo.Balancers(kgo.CooperativeStickyBalancer()), "KIP-848": kgo.ServerSideBalancer(),
}

func (m *member) run() {
	var stop func()
	m.ctx, stop = context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	kinds[m.Kind].run(m)
}

func (m *member) options(opts ...kgo.Opt) []kgo.Opt {
	return append(opts, kgo.SeedBrokers(m.Brokers...), kgo.ClientID(m.Name), protocols[m.Protocol],
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(input), kgo.DefaultProduceTopic(output), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.SessionTimeout(session), kgo.RebalanceTimeout(session), kgo.HeartbeatInterval(heartbeat), kgo.MetadataMinAge(heartbeat),
		kgo.FetchMaxWait(heartbeat), kgo.FetchMaxPartitionBytes(400), kgo.ProducerLinger(0),
		kgo.RetryBackoffFn(func(int) time.Duration { return 20 * time.Millisecond }))
}

// each joins the group, and calls handle for each poll.
func (m *member) each(handle func([]*kgo.Record), opts ...kgo.Opt) {
	var err error
	m.client, m.recorder, err = franz.NewClient(m.Dir, m.options(opts...)...)
	check(err)
	defer m.client.Close()
	m.poll(handle)
}

func (m *member) poll(handle func([]*kgo.Record)) {
	fmt.Println("recording")
	for m.ctx.Err() == nil {
		if batch := m.client.PollRecords(m.ctx, 1+rand.IntN(12)).Records(); len(batch) > 0 {
			handle(batch)
		}
	}
}

func nameOf(record *kgo.Record) string { return fmt.Sprint(record.Partition, "/", record.Offset) }

// write returns once the output has the records. Some are dead letters.
func (m *member) write(records ...*kgo.Record) {
	for _, record := range records {
		time.Sleep(time.Duration(rand.IntN(6000)) * time.Microsecond) // the work
		check(m.client.ProduceSync(context.Background(), kgo.StringRecord(nameOf(record))).FirstErr())
		if record.Offset%23 == 22 {
			m.recorder.Reject(record, "a dead letter")
		} else {
			m.recorder.Done(record)
		}
	}
}

func (m *member) commit(batch []*kgo.Record) {
	_ = m.client.CommitRecords(m.ctx, batch...) // it is refused in a rebalance, and the next one will do
}

var often = kgo.AutoCommitInterval(100 * time.Millisecond)

func (m *member) commitsBatches() {
	m.each(func(batch []*kgo.Record) { m.write(batch...); m.commit(batch) }, kgo.DisableAutoCommit())
}

func (m *member) commitsAutomatically() {
	m.each(func(batch []*kgo.Record) { m.write(batch...) }, often)
}

func (m *member) marksAfterHandlers() {
	m.each(func(batch []*kgo.Record) {
		var handlers sync.WaitGroup
		for _, record := range batch {
			handlers.Go(func() { time.Sleep(15 * time.Millisecond); m.write(record) })
		}
		handlers.Wait()
		m.client.MarkCommitRecords(batch...)
	}, often, kgo.AutoCommitMarks())
}

// transacts starts again after an error, as a service would.
func (m *member) transacts() {
	for m.ctx.Err() == nil {
		s, recorder, err := franz.NewGroupTransactSession(m.Dir, m.options(kgo.TransactionalID(m.Name), kgo.TransactionTimeout(2*session))...)
		check(err)
		fmt.Println("recording")
		for err == nil && m.ctx.Err() == nil {
			batch := s.PollRecords(m.ctx, 1+rand.IntN(12)).Records()
			if err = s.Begin(); err != nil {
				break
			}
			var written []*kgo.Record
			for _, record := range batch {
				time.Sleep(3 * time.Millisecond) // the work
				written = append(written, kgo.StringRecord(nameOf(record)))
			}
			ok := s.ProduceSync(context.Background(), written...).FirstErr() == nil
			if ok {
				recorder.Done(batch...)
			}
			_, err = s.End(context.Background(), kgo.TransactionEndTry(ok))
		}
		s.Close()
	}
}

func (m *member) commitsOnPoll() {
	m.each(func(batch []*kgo.Record) { m.commit(batch); m.write(batch...) }, kgo.DisableAutoCommit())
}

func (m *member) worksInBackground() {
	queue := make(chan *kgo.Record, 20)
	go func() {
		for record := range queue {
			m.writeUnlessClosed(record)
		}
	}()
	m.each(func(batch []*kgo.Record) {
		for _, record := range batch {
			select {
			case queue <- record:
			case <-m.ctx.Done():
			}
		}
	}, often)
}

func (m *member) writeUnlessClosed(record *kgo.Record) {
	time.Sleep(3 * time.Millisecond) // the work
	if m.client.ProduceSync(m.ctx, kgo.StringRecord(nameOf(record))).FirstErr() == nil {
		m.recorder.Done(record)
	}
}

func (m *member) skipsFailures() {
	m.each(func(batch []*kgo.Record) {
		for _, record := range batch {
			if rand.IntN(60) > 0 {
				m.write(record)
			}
		}
		m.commit(batch)
	}, kgo.DisableAutoCommit())
}

// seeksAhead is the mistake that looks most like a gap in the log.
func (m *member) seeksAhead() {
	m.each(func(batch []*kgo.Record) {
		m.write(batch...)
		if m.commit(batch); rand.IntN(20) == 0 {
			last := batch[len(batch)-1]
			m.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{input: {last.Partition: {Epoch: -1, Offset: last.Offset + 2 + rand.Int64N(3)}}})
		}
	}, kgo.DisableAutoCommit())
}
