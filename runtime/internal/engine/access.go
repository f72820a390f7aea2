package engine

import (
	"fmt"
	"net"
	"strconv"

	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/secret"
)

func listenForLinks(config Config) (net.Listener, error) {
	host, _, err := net.SplitHostPort(config.Bind)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: want HOST:PORT", config.Bind)
	}
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, strconv.Itoa(config.LinkPort)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", config.Bind, err)
	}
	if !addr.IP.IsLoopback() && config.Key == nil && !config.Insecure {
		return nil, fmt.Errorf("anyone who can reach %s could join the run and read its tuples; "+
			"give every worker the same key, by --key-file or %s, or else say --insecure", config.Bind, secret.Variable)
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot take tuples: %w", err)
	}
	return listener, nil
}

// linkWrapper puts injected faults, and TLS above them, on each connection.
func linkWrapper(config Config) (link.Wrapper, error) {
	var secured *secret.TLS
	if config.Key != nil {
		var err error
		if secured, err = config.Key.TLS(); err != nil {
			return nil, err
		}
	}
	return func(conn net.Conn, dialed bool) net.Conn {
		if config.Network != nil {
			conn = config.Network.WrapLink(conn)
		}
		if secured != nil {
			conn = secured.Wrap(conn, dialed)
		}
		return conn
	}, nil
}
