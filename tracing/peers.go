package tracing

import "sync"

// Meet tells the Recorder of other processes of the run, whose start spans
// exist. The next assign or stop names those that it has not named yet.
func (r *Recorder) Meet(processes ...string) {
	r.peers.mu.Lock()
	defer r.peers.mu.Unlock()
	for _, process := range processes {
		if r.peers.known != nil && !r.peers.known[process] {
			r.peers.known[process], r.peers.unnamed = true, append(r.peers.unnamed, process)
		}
	}
}

// roster is the processes that a Recorder knows of. It stays empty if that keeps no spans.
type roster struct {
	mu      sync.Mutex
	known   map[string]bool
	unnamed []string
}

func (r *roster) begin(p Process) {
	r.known = map[string]bool{p.ID: true}
	for _, peer := range p.Peers {
		r.known[peer] = true
	}
}

// name appends to attrs the processes that no span has named as peers.
func (r *roster) name(attrs []attr) []attr {
	r.mu.Lock()
	defer r.mu.Unlock()
	attrs, r.unnamed = withTexts(attrs, keyPeers, r.unnamed), nil
	return attrs
}
