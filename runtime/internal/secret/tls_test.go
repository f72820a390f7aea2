package secret

import (
	"crypto/tls"
	"io"
	"net"
	"testing"
	"time"
)

type wrapper = func(conn net.Conn, dialed bool) net.Conn

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// greet has each end send a greeting, and says which of them got the other's.
func greet(dialer, listener wrapper) (dialerHeard, listenerHeard bool) {
	const greeting = "a greeting, longer than a TLS header"
	port := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = port.Close() }()
	hears := func(conn net.Conn) bool {
		defer func() { _ = conn.Close() }()
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		_, _ = io.WriteString(conn, greeting) // what counts is what arrives
		got := make([]byte, len(greeting))
		_, _ = io.ReadFull(conn, got)
		return string(got) == greeting
	}
	heard := make(chan bool)
	go func() { heard <- hears(listener(must(port.Accept()), false)) }()
	return hears(dialer(must(net.Dial("tcp", port.Addr().String())), true)), <-heard
}

func TestHoldersOfOneKeyTalk(t *testing.T) {
	if a, b := greet(must(Key(sample).TLS()).Wrap, must(Key(sample).TLS()).Wrap); !a || !b {
		t.Errorf("the dialer heard: %t, the listener heard: %t", a, b)
	}
}

func TestOthersNeitherHearNorAreHeard(t *testing.T) {
	ours, theirs := must(Key(sample).TLS()), must(Key("another "+sample).TLS())
	// A trusting peer checks nothing, so only our end can refuse.
	trusting := func(change func(*tls.Config)) wrapper {
		config := theirs.config.Clone()
		config.VerifyConnection = nil
		change(config)
		return (&TLS{config}).Wrap
	}
	for name, other := range map[string]wrapper{
		"plain":                 func(conn net.Conn, _ bool) net.Conn { return conn },
		"another key":           theirs.Wrap,
		"another key, trusting": trusting(func(*tls.Config) {}),
		"no certificate":        trusting(func(c *tls.Config) { c.Certificates = nil }),
		"only our certificate": trusting(func(c *tls.Config) {
			c.Certificates = []tls.Certificate{{
				Certificate: ours.config.Certificates[0].Certificate, PrivateKey: c.Certificates[0].PrivateKey,
			}}
		}),
		"TLS 1.2": trusting(func(c *tls.Config) {
			c.Certificates, c.MinVersion, c.MaxVersion = ours.config.Certificates, tls.VersionTLS12, tls.VersionTLS12
		}),
	} {
		if a, b := greet(other, ours.Wrap); a || b {
			t.Errorf("%s dials: it heard: %t, we heard: %t", name, a, b)
		}
		if a, b := greet(ours.Wrap, other); a || b {
			t.Errorf("%s listens: we heard: %t, it heard: %t", name, a, b)
		}
	}
}
