// Package franz makes a franz-go consumer record what it fetches and every
// commit that it sends, so that verify can judge its group:
//
//	client, recorder, err := franz.NewClient("traces", opts...) // was kgo.NewClient(opts...)
//	...
//	recorder.Done(record) // once its effect would survive a crash
//
// No hook of franz-go sees all commits, so they are read off the client's
// connections, above TLS, before they leave. See docs/consumers.md.
package franz

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/internal/rig"
	"github.com/stormproof/stormproof/tracing/consumer"
)

// NewClient is [kgo.NewClient] for a member of a consumer group, which records
// under dir until it is closed. All instances on a machine share that folder.
func NewClient(dir string, opts ...kgo.Opt) (*kgo.Client, *Recorder, error) {
	return build(dir, opts, kgo.NewClient)
}

// NewGroupTransactSession is [NewClient] for [kgo.NewGroupTransactSession].
func NewGroupTransactSession(dir string, opts ...kgo.Opt) (*kgo.GroupTransactSession, *Recorder, error) {
	return build(dir, opts, kgo.NewGroupTransactSession)
}

func build[T any](dir string, opts []kgo.Opt, create func(...kgo.Opt) (*T, error)) (*T, *Recorder, error) {
	s, err := resolve(opts)
	if err != nil {
		return nil, nil, err
	}
	instance, err := consumer.Open(dir, "kafka", s.group)
	if err != nil {
		return nil, nil, err
	}
	test := rig.Find(opts)
	test.Opened(instance.Crash)
	r := newRecorder(instance, s.group, s.start, test.Finished)
	// Our hooks come first, so that a fetch is on record before the user's hooks see it polled.
	client, err := create(slices.Concat([]kgo.Opt{kgo.WithHooks(&hooks{Recorder: r})}, opts, []kgo.Opt{
		kgo.DialTLSConfig(nil), // the resolved dialer does that
		kgo.Dialer(func(ctx context.Context, network, host string) (net.Conn, error) {
			c, err := s.dial(ctx, network, host)
			if err != nil {
				return nil, err
			}
			return &conn{Conn: c, recorder: r, awaited: map[int32]exchange{}}, nil
		}),
		kgo.AdjustFetchOffsetsFn(func(ctx context.Context, given offsets) (offsets, error) {
			if err := r.assigned(given); err != nil || s.adjust == nil {
				return given, err
			}
			return s.adjust(ctx, given)
		}),
	})...)
	if err != nil {
		return nil, nil, errors.Join(err, instance.Close())
	}
	return client, r, nil
}

type offsets = map[string]map[int32]kgo.Offset

// settings are what the user's options come to.
type settings struct {
	group  string
	start  kgo.Offset
	dial   func(context.Context, string, string) (net.Conn, error)
	adjust func(context.Context, offsets) (offsets, error)
}

// probe abandons a client at its first hook, before it has started anything or
// called the user's hooks. Options can be read only from a client.
type probe struct{ client *kgo.Client }

func (p *probe) OnNewClient(client *kgo.Client) {
	p.client = client
	panic(p)
}

func (p *probe) run(opts []kgo.Opt) error {
	defer func() {
		if p.client != nil {
			_ = recover()
		}
	}()
	_, err := kgo.NewClient(slices.Concat([]kgo.Opt{kgo.WithHooks(p)}, opts, []kgo.Opt{kgo.WithContext(context.Background())})...)
	return err
}

func resolve(opts []kgo.Opt) (s settings, err error) {
	var p probe
	if err := p.run(opts); err != nil {
		return s, err
	}
	err = errors.Join(
		read(p.client, kgo.ConsumerGroup, &s.group), read(p.client, kgo.ConsumeStartOffset, &s.start),
		read(p.client, kgo.Dialer, &s.dial), read(p.client, kgo.AdjustFetchOffsetsFn, &s.adjust),
	)
	if err == nil && s.group == "" {
		err = errors.New("cannot record a client without kgo.ConsumerGroup: it has no commits to judge")
	}
	return s, err
}

func read[T any](client *kgo.Client, option any, into *T) error {
	var ok bool
	if *into, ok = client.OptValue(option).(T); !ok {
		return fmt.Errorf("cannot record with this version of franz-go: it does not tell its option %T", option)
	}
	return nil
}
