package membership

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/memberlist"
)

// State is how far a member is through its life.
type State string

// The states, in order.
const (
	Joining State = "joining" // has not yet recorded its start, so no assignment may name it
	Ready   State = "ready"
	Leaving State = "leaving" // asks to be relieved of its tasks
	Ended   State = "ended"   // saw the run end
)

// Member is one process, and what it tells the others about itself.
type Member struct {
	// ID is new for each process. Memberlist takes up to a minute to accept an
	// old name at a new address, and can miss a restart at the same one.
	ID string `json:"-"`
	// Addr is where the member gossips.
	Addr   string `json:"-"`
	Worker string `json:"worker"`
	// Run is empty while a member has yet to learn it from the others.
	Run string `json:"run"`
	// Topology is a fingerprint, which all members must share.
	Topology string `json:"topology"`
	// LinkPort is where the member takes tuples, on the host of Addr.
	LinkPort int `json:"link"`
	// MinWorkers is how many members it wants before the first assignment.
	MinWorkers int   `json:"min"`
	State      State `json:"state"`
	// Born orders members by age. A member is younger than all that it met on joining.
	Born int64 `json:"born"`
}

func byAge(a, b Member) int {
	return cmp.Or(cmp.Compare(a.Born, b.Born), cmp.Compare(a.ID, b.ID))
}

func (m Member) encode() []byte {
	meta, _ := json.Marshal(m) // strings and ints cannot fail
	return meta
}

func decode(node *memberlist.Node) (Member, error) {
	m := Member{ID: node.Name, Addr: node.Address()}
	if err := json.Unmarshal(node.Meta, &m); err != nil || m.State == "" {
		return m, fmt.Errorf("%s is not a stormproof worker", m.Addr)
	}
	return m, nil
}

// admits says why other cannot be in one group with m.
func (m Member) admits(other Member) error {
	switch {
	case other.Topology != m.Topology:
		return fmt.Errorf("worker %q at %s runs another topology; give every worker the same one", other.Worker, other.Addr)
	case other.Run != "" && m.Run != "" && other.Run != m.Run:
		return fmt.Errorf("worker %q at %s is in another run, %q, not %q", other.Worker, other.Addr, other.Run, m.Run)
	}
	return nil
}
