package franz_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/stormproof/stormproof/tracing/franz"
)

// trickle gives answers a byte at a time.
type trickle struct{ net.Conn }

func (c trickle) Read(data []byte) (int, error) { return iotest.OneByteReader(c.Conn).Read(data) }

func TestWaysToConnect(t *testing.T) {
	const user, password = "the-user", "the-password"
	certified := httptest.NewTLSServer(nil) // for its certificate
	certified.Close()
	server, trust := &tls.Config{Certificates: certified.TLS.Certificates}, certified.Client().Transport.(*http.Transport).TLSClientConfig
	for name, c := range map[string]struct {
		broker []kfake.Opt
		client []kgo.Opt
	}{
		"TLS": {[]kfake.Opt{kfake.TLS(server)}, []kgo.Opt{kgo.DialTLSConfig(trust)}},
		"SCRAM over TLS": {
			[]kfake.Opt{kfake.TLS(server), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", user, password)},
			[]kgo.Opt{kgo.DialTLSConfig(trust), kgo.SASL(scram.Auth{User: user, Pass: password}.AsSha256Mechanism())},
		},
		"PLAIN": {
			[]kfake.Opt{kfake.EnableSASL(), kfake.Superuser("PLAIN", user, password)},
			[]kgo.Opt{kgo.SASL(plain.Auth{User: user, Pass: password}.AsMechanism())},
		},
		"a dialer": {[]kfake.Opt{kfake.TLS(server)}, []kgo.Opt{kgo.Dialer(func(ctx context.Context, network, host string) (net.Conn, error) {
			conn, err := (&tls.Dialer{Config: trust}).DialContext(ctx, network, host)
			return trickle{conn}, err
		})}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.broker...)
			w.reach = append(w.reach, c.client...)
			w.produceTen()
			w.life(10)
			w.want("pass: 10 messages done")
			files, _ := filepath.Glob(filepath.Join(w.dir, "*", "*"))
			for _, file := range files {
				data, err := os.ReadFile(file)
				w.must(err)
				for _, secret := range []string{user, password, "the order's text"} {
					if bytes.Contains(data, []byte(secret)) {
						t.Errorf("%s holds %q", file, secret)
					}
				}
			}
		})
	}
}

type usersHooks struct{ clients, polled, closed atomic.Int32 }

func (h *usersHooks) OnNewClient(*kgo.Client)                   { h.clients.Add(1) }
func (h *usersHooks) OnFetchRecordUnbuffered(*kgo.Record, bool) { h.polled.Add(1) }
func (h *usersHooks) OnClientClosed(*kgo.Client)                { h.closed.Add(1) }

func TestTheUsersHooksSeeOneClient(t *testing.T) {
	w := newWorld(t)
	w.produceTen()
	var h usersHooks
	client, recorder, err := franz.NewClient(w.dir, w.options(kgo.WithHooks(&h))...)
	w.must(err)
	w.finish(client, recorder, 10)
	client.Close()
	if got := [3]int32{h.clients.Load(), h.polled.Load(), h.closed.Load()}; got != [3]int32{1, 10, 1} {
		t.Error("new, polled and closed:", got)
	}
}

func TestWhatCannotBeRecordedIsRefused(t *testing.T) {
	w := newWorld(t)
	for says, opts := range map[string][]kgo.Opt{
		"kgo.ConsumerGroup": append(w.reach, kgo.ConsumeTopics(w.topic)),
		"Dialer":            w.options(kgo.DialTLS(), kgo.Dialer((&net.Dialer{}).DialContext)),
	} {
		if _, _, err := franz.NewClient(w.dir, opts...); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a word of %s", err, says)
		}
	}
	client, recorder := w.join()
	for says, misuse := range map[string]func(){
		"billed/0":     func() { recorder.Done(&kgo.Record{Topic: "billed"}) },
		"make another": func() { _, _ = kgo.NewClient(client.Opts()...) },
	} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, says) {
					t.Errorf("got the panic %q, want a word of %q", got, says)
				}
			}()
			misuse()
		}()
	}
}
