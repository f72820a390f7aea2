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
	s.GossipInterval = 100 * time.Millisecond // it ticks with nothing to say too, which is much of what an idle worker costs
	s.PushPullInterval = 2 * time.Second
	s.TCPTimeout = 5 * time.Second
	s.EnableCompression = false // messages are small, and each would cost a dictionary

	var err error
	if s.Transport, s.BindPort, err = g.listen(config); err != nil {
		return nil, err
	}
	s.AdvertisePort = s.BindPort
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

func (g *Group) listen(config Config) (memberlist.Transport, int, error) {
	addr, err := net.ResolveTCPAddr("tcp", config.Bind)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot listen on %q: %w", config.Bind, err)
	}
	if addr.IP == nil || addr.IP.IsUnspecified() {
		addr.IP = net.IPv4zero // the one form for which memberlist finds an address to advertise
	}
	transport, port, err := config.Network.Gossip(addr, g.log)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot listen on %s: %w", config.Bind, lastCause(err))
	}
	return transport, port, nil
}

// lastCause cuts memberlist's chain of flattened errors down to its end.
func lastCause(err error) error {
	text := strings.TrimSpace(err.Error())
	if i := strings.LastIndex(text, ": "); i >= 0 {
		text = text[i+2:]
	}
	return errors.New(text)
}
