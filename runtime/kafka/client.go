package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormproof/stormproof/runtime"
)

// requestTime bounds a request that is made again if it fails.
const requestTime = 5 * time.Second

// client can be closed at once, even while its broker does not answer.
type client struct {
	*kgo.Client
	close func()
}

// connect takes a function to call before each write to a broker, or nil.
func (c Cluster) connect(task *runtime.Task, beforeWrite func(), own ...kgo.Opt) (client, error) {
	if len(c.Brokers) == 0 { // or franz-go would choose one
		return client{}, errors.New("kafka needs the address of a broker")
	}
	ctx, cancel := context.WithCancel(context.Background())
	options := []kgo.Opt{
		kgo.WithContext(ctx), kgo.SeedBrokers(c.Brokers...), kgo.ClientID("stormproof"), kgo.DisableClientMetrics(),
		kgo.Dialer(func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := c.dial(ctx, task, network, addr)
			if err == nil && beforeWrite != nil {
				conn = hookedConn{conn, beforeWrite}
			}
			return conn, err
		}),
		// The defaults would let seconds pass after a broker or a topic has come back.
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.RetryBackoffFn(func(tries int) time.Duration { return min(time.Duration(tries)*50*time.Millisecond, time.Second) }),
	}
	if c.SASL != nil {
		options = append(options, kgo.SASL(c.SASL))
	}
	made, err := kgo.NewClient(append(options, own...)...)
	if err != nil {
		cancel()
		return client{}, err
	}
	end := sync.OnceFunc(func() {
		cancel()
		made.Close()
	})
	forget := task.AfterKill(end)
	return client{made, func() {
		forget()
		end()
	}}, nil
}

func (c Cluster) dial(ctx context.Context, task *runtime.Task, network, addr string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTime)
	defer cancel()
	dial := c.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	conn, err := dial(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	if conn = task.Guard(conn); c.TLS == nil {
		return conn, nil
	}
	config := c.TLS.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(addr) // it was good enough to dial
	}
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

// hookedConn stands in for a hook that franz-go lacks: its own come after the write.
type hookedConn struct {
	net.Conn
	beforeWrite func()
}

func (c hookedConn) Write(data []byte) (int, error) {
	c.beforeWrite()
	return c.Conn.Write(data)
}

// hopeless reports whether an error needs other settings or rights, so that waiting is no use.
func hopeless(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || isAny(err,
		kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState,
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.ClusterAuthorizationFailed,
		kerr.InvalidTopicException, kerr.InvalidGroupID, kerr.InconsistentGroupProtocol, kerr.InvalidSessionTimeout,
	)
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// rest reports whether the time passed before ctx ended.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
