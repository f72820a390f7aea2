package link

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/cargo"
)

// A link's read buffer is large, unless there are so many links that none is busy.
const (
	readBufferSize  = 128 << 10
	leastReadBuffer = 16 << 10
)

// frameReader splits a stream into frames.
type frameReader struct{ in *bufio.Reader }

// next returns a frame's bytes, which are good until the next call.
func (r frameReader) next() ([]byte, error) {
	head, err := r.in.Peek(4)
	if err != nil {
		return nil, err
	}
	size := le.Uint32(head)
	if size > maxFrameSize {
		return nil, fmt.Errorf("%w: %d bytes is over the limit of %d", errMalformed, size, maxFrameSize)
	}
	_, _ = r.in.Discard(4) // it is buffered
	if int(size) > r.in.Size() {
		body := make([]byte, size)
		_, err := io.ReadFull(r.in, body)
		return body, err
	}
	body, err := r.in.Peek(int(size))
	_, _ = r.in.Discard(len(body))
	return body, err
}

// ready reports whether next can return without waiting.
func (r frameReader) ready() bool {
	if r.in.Buffered() < 4 {
		return false
	}
	head, _ := r.in.Peek(4)
	return uint64(r.in.Buffered()-4) >= uint64(le.Uint32(head))
}

// Read reads the connection, and takes any bytes for a sign of life.
func (s *Session) Read(b []byte) (int, error) {
	p, health := s.peer, &s.peer.mesh.health
	for began := time.Now(); ; {
		if err := s.conn.SetReadDeadline(time.Now().Add(halfOpenTime / 2)); err != nil {
			return 0, err
		}
		n, err := s.conn.Read(b)
		if n > 0 {
			health.heard(&p.lastHeard, time.Duration(health.beat.Load()), p.assigned.Load())
		}
		if n > 0 || !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(began) > halfOpenTime+p.mesh.Patience() {
			return n, err
		}
	}
}

func (s *Session) read() error {
	size := int(readBufferSize * int64(heartbeatInterval) / s.peer.mesh.health.beat.Load())
	frames := frameReader{bufio.NewReaderSize(s, max(size, leastReadBuffer))}
	var f frame
	var store storage
	var copies []cargo.Copy
	for {
		body, err := frames.next()
		if err == nil {
			err = f.decode(body, &store)
		}
		if err != nil {
			return err
		}
		if f.kind == frameCopy {
			copies = append(copies, f.copy)
		}
		if len(copies) > 0 && (f.kind != frameCopy || !frames.ready()) {
			if err := s.peer.mesh.handler.Copies(s, copies); err != nil {
				return err
			}
			clear(copies)
			copies = copies[:0]
		}
		if err := s.handle(&f); err != nil {
			return err
		}
	}
}

func (s *Session) handle(f *frame) error {
	p := s.peer
	switch f.kind {
	case frameAnswers:
		heard, end := p.answersHeard.Load(), f.number+uint64(len(f.answers))
		if end > heard {
			p.mesh.handler.Answers(f.answers[max(heard, f.number)-f.number:])
			p.answersHeard.Store(end)
		}
	case frameCredit:
		return p.confirm(f.target, f.count)
	case frameHeard:
		p.mu.Lock()
		p.forgetAnswers(f.number)
		p.mu.Unlock()
	case frameControl:
		return p.mesh.handler.Control(p.process, f.message)
	}
	return nil
}
