package membership

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/memberlist"
)

const (
	rejoinInterval = time.Second
	callSpacing    = 500 * time.Millisecond
	goodbyeTime    = 500 * time.Millisecond
	// bindTries covers a free TCP port whose UDP twin is taken.
	bindTries = 10
)

func (g *Group) settings(config Config) (*memberlist.Config, error) {
	s := memberlist.DefaultLANConfig()
	s.Name, s.Logger, s.SecretKey = g.self.ID, g.log, config.Key
	d := delegate{g}
	s.Delegate, s.Events, s.Merge, s.Alive = d, d, d, d

	// A death is noticed after a probe and 4 probe intervals of suspicion: about 1.2 s.
	s.ProbeInterval = 200 * time.Millisecond
	s.ProbeTimeout = 100 * time.Millisecond
	s.SuspicionMaxTimeoutMult = 2
	// A member whose probes fail makes them up to so many times rarer and more patient.
	// Each suspicion costs all members CPU, so on a starved machine they would feed on themselves.
	s.AwarenessMaxMultiplier = 24
	s.GossipInterval = 50 * time.Millisecond
	s.PushPullInterval = 2 * time.Second
	s.TCPTimeout = 5 * time.Second
	s.EnableCompression = false // messages are small, and each would cost a dictionary

	transport, err := g.listen(config.Bind)
	if err != nil {
		return nil, err
	}
	s.Transport, s.BindPort, s.AdvertisePort = transport, transport.GetAutoBindPort(), transport.GetAutoBindPort()
	if config.Wrap != nil {
		s.Transport = config.Wrap(transport)
	}
	if config.Advertise != "" {
		advertise := config.Advertise
		if _, _, err := net.SplitHostPort(advertise); err != nil {
			advertise = net.JoinHostPort(strings.Trim(advertise, "[]"), strconv.Itoa(s.BindPort))
		}
		addr, err := net.ResolveTCPAddr("tcp", advertise)
		if err != nil {
			_ = s.Transport.Shutdown()
			return nil, fmt.Errorf("cannot advertise %q: %w", config.Advertise, err)
		}
		s.AdvertiseAddr, s.AdvertisePort = addr.IP.String(), addr.Port
	}
	return s, nil
}

func (g *Group) listen(bind string) (*memberlist.NetTransport, error) {
	addr, err := net.ResolveTCPAddr("tcp", bind)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", bind, err)
	}
	if addr.IP == nil || addr.IP.IsUnspecified() {
		addr.IP = net.IPv4zero // the one form for which memberlist finds an address to advertise
	}
	config := &memberlist.NetTransportConfig{BindAddrs: []string{addr.IP.String()}, BindPort: addr.Port, Logger: g.log}
	for try := 1; ; try++ {
		transport, err := memberlist.NewNetTransport(config)
		if err == nil {
			return transport, nil
		}
		if addr.Port != 0 || try == bindTries {
			return nil, fmt.Errorf("cannot listen on %s: %w", bind, lastCause(err))
		}
	}
}

// lastCause cuts memberlist's chain of flattened errors down to its end.
func lastCause(err error) error {
	text := strings.TrimSpace(err.Error())
	if i := strings.LastIndex(text, ": "); i >= 0 {
		text = text[i+2:]
	}
	return errors.New(text)
}
