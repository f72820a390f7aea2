package engine

import (
	"fmt"
	"net"
	"strconv"

	"github.com/stormproof/stormproof/runtime/internal/link"
	"github.com/stormproof/stormproof/runtime/internal/secret"
)

// openAccess listens for links, under TLS if there is a key.
func openAccess(config Config) (access link.Access, err error) {
	host, _, err := net.SplitHostPort(config.Bind)
	if err != nil {
		return access, fmt.Errorf("cannot listen on %q: want HOST:PORT", config.Bind)
	}
	addr, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, strconv.Itoa(config.LinkPort)))
	if err != nil {
		return access, fmt.Errorf("cannot listen on %q: %w", config.Bind, err)
	}
	access.Dial, access.Secure = config.Network.Dial, func(conn net.Conn, _ bool) net.Conn { return conn }
	if config.Key != nil {
		secured, err := config.Key.TLS()
		if err != nil {
			return access, err
		}
		access.Secure = secured.Wrap
	} else if !addr.IP.IsLoopback() && !config.Insecure {
		return access, fmt.Errorf("anyone who can reach %s could join the run and read its tuples; "+
			"give every worker the same key, by --key-file or %s, or else say --insecure", config.Bind, secret.Variable)
	}
	if access.Listener, err = config.Network.Listen(addr); err != nil {
		return access, fmt.Errorf("cannot take tuples: %w", err)
	}
	return access, nil
}
