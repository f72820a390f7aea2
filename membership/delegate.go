package membership

import "github.com/hashicorp/memberlist"

// delegate takes memberlist's callbacks, so that they are no part of Group's API.
type delegate struct{ *Group }

func (d delegate) NodeMeta(int) []byte { return d.Self().encode() }

func (d delegate) NotifyJoin(node *memberlist.Node) { d.NotifyUpdate(node) }

func (d delegate) NotifyUpdate(node *memberlist.Node) {
	member, err := decode(node)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err == nil && member.ID != d.self.ID {
		d.settleDoubt(member.ID)
		d.others[member.ID] = member
		d.changed()
	}
}

func (d delegate) NotifyLeave(node *memberlist.Node) {
	d.mu.Lock()
	defer d.mu.Unlock()
	member, known := d.others[node.Name]
	if !known {
		return
	}
	if member.State == Ready {
		d.missing[member.Addr] = true
	}
	if member.State == Ready && d.witness != nil {
		d.doubt(member.ID)
	} else {
		d.remove(member.ID)
	}
}

// NotifyMerge runs on both sides of a join, so each refuses the other.
func (d delegate) NotifyMerge(nodes []*memberlist.Node) error {
	for _, node := range nodes {
		if err := d.NotifyAlive(node); err != nil {
			d.log.Printf("[WARN] refused a join: %v", err)
			d.mu.Lock()
			d.refusal = err
			d.mu.Unlock()
			return err
		}
		if node.Name == d.Self().ID {
			d.listed.Store(true)
		}
	}
	return nil
}

// NotifyAlive also keeps out gossip that was meant for a port's earlier owner.
func (d delegate) NotifyAlive(node *memberlist.Node) error {
	d.mu.Lock()
	member, known := d.others[node.Name]
	d.mu.Unlock()
	if known && member.Run != "" { // most gossip is a repeat, and a process keeps its run and topology
		return d.Self().admits(member)
	}
	member, err := decode(node)
	if err != nil {
		return err
	}
	return d.Self().admits(member)
}

func (delegate) NotifyMsg([]byte)                {}
func (delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (delegate) LocalState(bool) []byte          { return nil }
func (delegate) MergeRemoteState([]byte, bool)   {}
