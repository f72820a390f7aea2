//go:build synctests

package consumertest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/tracing/franz"
)

var (
	runs = flag.Int("runs", 40, "how many schedules to try")
	seed = flag.Uint64("seed", 0, "what to draw them from")
)

// biller stores orders in batches, and may make one mistake.
type biller struct {
	mistake  string
	instance *Instance
	stored   *sync.Map
	client   *kgo.Client
	recorder *franz.Recorder

	// Rebalances are held off while the loop has these.
	batch   []*kgo.Record
	flushed time.Time
}

func billing(mistake string) func(*Trial) Service {
	return func(trial *Trial) Service {
		var orders []string
		for n := range 200 {
			orders = append(orders, strconv.Itoa(n))
		}
		trial.Broker.CreateTopic("orders", 4, orders...)
		var stored sync.Map
		trial.Check(func() error {
			for _, order := range orders {
				if _, found := stored.Load(order); !found {
					return fmt.Errorf("order %s was never stored", order)
				}
			}
			return nil
		})
		return func(ctx context.Context, instance *Instance) error {
			return (&biller{mistake: mistake, instance: instance, stored: &stored}).run(ctx)
		}
	}
}

func (b *biller) run(ctx context.Context) (err error) {
	ready := make(chan struct{})
	b.client, b.recorder, err = franz.NewClient(b.instance.Dir, b.instance.Options(
		kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"), kgo.Balancers(kgo.RangeBalancer()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsRevoked(func(ctx context.Context, _ *kgo.Client, _ map[string][]int32) {
			<-ready
			b.revoked(ctx)
		}),
		kgo.OnPartitionsLost(func(context.Context, *kgo.Client, map[string][]int32) { b.lost() }),
	)...)
	if err != nil {
		return err
	}
	close(ready)
	defer b.client.CloseAllowingRebalance()
	for ; ctx.Err() == nil; b.client.AllowRebalance() {
		patience, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		records := b.client.PollFetches(patience).Records()
		cancel()
		b.take(ctx, records)
	}
	return nil
}

func (b *biller) take(ctx context.Context, records []*kgo.Record) {
	switch b.batch = append(b.batch, records...); b.mistake {
	case "commit-on-poll":
		_ = b.client.CommitRecords(ctx, records...)
	case "done-before-flush":
		b.recorder.Done(records...)
		_ = b.client.CommitRecords(ctx, records...)
	}
	if time.Since(b.flushed) > 200*time.Millisecond {
		b.flush(ctx)
	}
}

func (b *biller) flush(ctx context.Context) {
	for _, record := range b.batch {
		if b.instance.Alive() {
			b.stored.Store(string(record.Value), true)
		}
	}
	b.recorder.Done(b.batch...)
	// A batch whose commit fails is kept, or the last one might never be committed.
	if b.flushed = time.Now(); b.client.CommitRecords(ctx, b.batch...) == nil {
		b.batch = nil
	}
}

func (b *biller) revoked(ctx context.Context) {
	if b.mistake == "drops-on-revoke" {
		_ = b.client.CommitRecords(ctx, b.batch...)
	} else {
		b.flush(ctx)
	}
	b.batch = nil
}

func (b *biller) lost() { b.batch = nil }

func TestSoundConsumerUnderSearch(t *testing.T) {
	Search(t, "billing", billing(""), Options{Runs: *runs, Seed: *seed})
}

// Now and then the killed instance leads the rebalance, and the others expire while they wait for it.
func TestGroupFormsAgainAfterItsLeaderDies(t *testing.T) {
	Search(t, "billing", billing(""), Options{Runs: 40, Faults: []string{"restart:w1@539ms", "pause:w3@18acks+2.065s", "restart:w2@21acks"}})
}

func mustFind(t *testing.T, build func(*Trial) Service, options Options, says string) testrun.Found {
	t.Helper()
	t.Setenv("TMPDIR", t.TempDir())
	err := find(t, "billing", build, options)
	found, ok := errors.AsType[testrun.Found](err)
	if !ok || !strings.Contains(found.Text, says) || len(found.Faults) > 2 {
		t.Fatalf("want %q under at most two faults, and got:\n%v", says, err)
	}
	_, report, _ := strings.Cut(found.Text, "its report is ")
	if _, err := os.Stat(strings.Fields(report)[0]); err != nil {
		t.Error(err)
	}
	t.Log(found.Failure, found.Faults)
	return found
}

func TestCommitOnPollIsFound(t *testing.T) {
	_ = mustFind(t, billing("commit-on-poll"), Options{Seed: *seed}, "sound-commit")
}

func TestMistakesThatNeedAFaultAreFound(t *testing.T) {
	for mistake, says := range map[string]string{"drops-on-revoke": "sound-commit", "done-before-flush": "was never stored"} {
		t.Run(mistake, func(t *testing.T) {
			// One instance has no rebalance but those that are injected.
			found := mustFind(t, billing(mistake), Options{Instances: 1, Runs: 500, Seed: *seed}, says)
			faults := fault.Specs(found.Faults)
			if !strings.Contains(found.Text, fmt.Sprintf("consumertest.Options{Instances: 1, Faults: %#v}", faults)) {
				t.Fatal(found)
			}
			_ = mustFind(t, billing(mistake), Options{Instances: 1, Runs: 500, Faults: faults}, says)
		})
	}
}

func TestKilledInstanceCountsAsCrashed(t *testing.T) {
	_ = mustFind(t, billing(""), Options{Faults: []string{"kill:w1@50acks"}, Deny: []string{"crashed"}}, "denied warning crashed")
}

func TestServiceThatCannotStartSaysWhy(t *testing.T) {
	err := find(t, "billing", func(*Trial) Service {
		return func(context.Context, *Instance) error { return errors.New("no database") }
	}, Options{})
	if err == nil || !strings.Contains(err.Error(), "no database") {
		t.Error(err)
	}
}

func TestInRealTime(t *testing.T) {
	Search(t, "billing", billing(""), Options{RealTime: true, Runs: 1, Faults: []string{"restart:w1@50acks"}})
}
