// Package consumertest searches for faults under which a plain consumer, recorded
// by package franz, loses records. Several instances of it run against a broker in
// memory, in virtual time, which needs `go test -tags synctests`.
package consumertest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/fault"
	"github.com/stormproof/stormproof/runtime/internal/search"
	"github.com/stormproof/stormproof/runtime/internal/testrun"
	"github.com/stormproof/stormproof/runtime/kafka/kafkatest"
)

// Service is one instance of a consumer. It makes its client with franz.NewClient from the
// instance's Dir and Options, and closes it and returns once ctx ends.
type Service func(ctx context.Context, instance *Instance) error

// Options change a [Search]. The zero Options are 100 schedules on three instances.
type Options struct {
	Instances int
	// Runs is how many schedules to try, and Seed chooses them.
	Runs int
	Seed uint64
	// Faults, if set, are those of every run, such as "kill:w2@100ms" or "rebalance@50acks+1s".
	// The instances are w1, w2 and so on, and an ack is a record that is done or rejected.
	Faults []string
	// Allow lists the warnings, and the rules, that do not fail the test. Under
	// faults, crashed and backward-commit do not either, unless Deny lists them.
	Allow, Deny []string
	// RealTime is for a service that virtual time cannot run. A schedule then takes seconds.
	RealTime bool

	_ struct{}
}

// ofFaults has backward-commit since a commit counts when it is sent, even by one that the group has dropped.
var ofFaults = []string{"crashed", "backward-commit"}

// Trial is one run of a search.
type Trial struct {
	// Broker begins with no topics.
	Broker *kafkatest.Broker

	checks   []func() error
	cleanups []func()
}

// Check adds a check of the test's own, as of what its store holds. It is called
// after a run that is proved, and an error fails that run.
func (t *Trial) Check(check func() error) { t.checks = append(t.checks, check) }

// Cleanup adds a function to call after the run and its checks. The last added is called first.
func (t *Trial) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

// Search runs a service under one schedule of faults after another, each time until its
// group has committed all of its topics. At the first run that is not proved, Search
// shrinks the schedule and stops the test with the smallest, as Options.
//
// build is called for each run, within its virtual time. It fills the broker's topics, and makes the stores anew.
func Search(t *testing.T, group string, build func(*Trial) Service, options Options) {
	t.Helper()
	if err := find(t, group, build, options); err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, group string, build func(*Trial) Service, options Options) error {
	if options.Instances = cmp.Or(options.Instances, 3); options.Instances < 0 {
		return fmt.Errorf("a service cannot run as %d instances", options.Instances)
	}
	return testrun.Search{
		Shape: &search.Shape{Workers: options.Instances, Rebalances: true},
		Runs:  options.Runs, Seed: options.Seed, Only: options.Faults, RealTime: options.RealTime, Source: options.source,
		Play: func(r *testrun.Run, faults []fault.Fault) (search.Outcome, error) {
			return options.play(r, group, build, faults)
		},
	}.Find(t)
}

func (o Options) play(r *testrun.Run, group string, build func(*Trial) Service, faults []fault.Fault) (outcome search.Outcome, err error) {
	judging := testrun.Strictly(o.Allow, o.Deny, len(faults) > 0, ofFaults)
	if faults, err = fault.Schedule(faults, o.Instances, nil); err != nil {
		return outcome, err
	}
	var trial Trial
	defer func() {
		for _, cleanup := range slices.Backward(trial.cleanups) {
			cleanup()
		}
	}()
	trial.Broker = kafkatest.Start(&trial)
	f := &fleet{service: build(&trial), broker: trial.Broker, group: group, dir: r.Dir.Traces()}
	outcome, trouble := f.run(o.Instances, faults)
	if err := r.Judge(judging); err != nil {
		return outcome, cmp.Or(trouble, err)
	}
	if trouble != nil {
		r.Fail(trouble.Error())
	}
	for _, check := range trial.checks {
		r.Check(check)
	}
	return outcome, nil
}

func (o Options) source(faults []string) string {
	text := fmt.Sprint("consumertest.Options{Instances: ", o.Instances)
	for i, list := range [][]string{faults, o.Allow, o.Deny} {
		if len(list) > 0 {
			text += fmt.Sprintf(", %s: %#v", []string{"Faults", "Allow", "Deny"}[i], list)
		}
	}
	if o.RealTime {
		text += ", RealTime: true"
	}
	return text + "}"
}
