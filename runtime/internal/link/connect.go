package link

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"syscall"
)

// run keeps the peer connected until the mesh closes. Being the only goroutine
// that starts sessions, it ends each one, and reports its losses, before the next.
func (p *Peer) run() {
	for p.mesh.ctx.Err() == nil {
		if conn := p.connect(); conn != nil {
			p.severed.Store(false)
			err := p.serve(conn)
			p.severed.Store(true)
			if p.assigned.Load() {
				p.mesh.NoteOutage()
			}
			p.loseUnconfirmed(always)
			if p.mesh.ctx.Err() == nil {
				p.mesh.handler.Broken(p.process, err)
			}
		}
	}
	p.loseUnconfirmed(always)
	if conn := p.takeOffer(); conn != nil {
		_ = conn.Close()
	}
}

// connect makes one try, or waits for the peer's. It returns nil if that fails
// or the contact changes.
func (p *Peer) connect() net.Conn {
	ctx, cancel := context.WithCancel(p.mesh.ctx)
	defer cancel()
	p.mu.Lock()
	p.interrupt = cancel
	contact, dialing := p.contact, dials(p.mesh.self.Process, p.process)
	if dialing {
		p.generation++
	}
	h := hello{From: p.mesh.self, To: p.process, Generation: p.generation}
	p.mu.Unlock()

	p.loseUnconfirmed(unlessAssigned)
	if conn := p.takeOffer(); conn != nil {
		return conn
	}
	if !dialing || contact.Addr == "" {
		<-ctx.Done()
		return nil
	}
	conn, err := p.mesh.dial(ctx, contact.Addr, h)
	if err != nil {
		if errors.Is(err, syscall.ECONNREFUSED) {
			p.severed.Store(true)
		}
		if silence := p.silence(); contact.Assigned && silence > p.complainAt {
			p.complainAt = 2 * silence
			p.mesh.handler.Broken(p.process, fmt.Errorf("cannot reach its tuple port: %w", err))
		}
		pause(ctx, redialDelay)
		return nil
	}
	p.complainAt = firstComplaint
	return conn
}

// offer hands over a connection that the peer made, which displaces any older one.
func (p *Peer) offer(conn net.Conn, generation uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if generation <= p.generation || p.mesh.ctx.Err() != nil {
		_ = conn.Close()
		return
	}
	if p.offered != nil {
		_ = p.offered.Close()
	}
	p.offered, p.generation = conn, generation
	p.cutLocked()
	p.interrupt()
}

func (p *Peer) takeOffer() net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn := p.offered
	p.offered = nil
	return conn
}

func (p *Peer) setContact(contact Contact) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if contact == p.contact {
		return
	}
	// A dial that is cut short may already be a session at the other end, with
	// copies on it. So being assigned interrupts nothing.
	if contact.Addr != p.contact.Addr || !contact.Assigned {
		p.interrupt()
	}
	p.contact = contact
	p.assigned.Store(contact.Assigned)
	if !contact.Assigned {
		p.forgetAnswers(math.MaxUint64) // it abandons its roots as it learns of this
	}
	if contact.Addr == "" {
		p.cutLocked()
	}
}

// cut ends the present connection, if there is one.
func (p *Peer) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cutLocked()
}

func (p *Peer) cutLocked() {
	if p.session != nil {
		_ = p.session.conn.Close()
	}
}
