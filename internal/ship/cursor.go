package ship

import (
	"errors"
	"io/fs"

	"github.com/stormproof/stormproof/internal/journal"
)

// maxRequest is far below gRPC's 4 MiB, and within the 1 MiB that proxies such as
// nginx allow. Only a frame of one huge span makes a request larger.
const maxRequest = 1 << 20

// cursor is a place in a journal: the start of the first frame not yet sent.
type cursor struct {
	path string
	// mayRotate is false for a single file, whose folder need not be searched.
	mayRotate bool
	at        journal.Position
	reader    *journal.Reader
	// rotated says that the reader's file was no longer the newest at the last peek.
	rotated bool
}

// peek joins the next whole frames of one file into a request, and says where they
// end. It moves on from a rotated file that has no more.
func (c *cursor) peek() (request []byte, end int64, err error) {
	if err := c.open(); err != nil {
		return nil, c.at.Offset, err
	}
	for {
		// Asked before reading, or frames written just before a rotation would be missed.
		c.rotated = c.mayRotate && c.reader.Rotated(c.path)
		if request, end, err = c.join(); end > c.at.Offset || err != nil || !c.rotated {
			return request, end, err
		}
		next, at, err := c.reader.Next(c.path, c.at)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, end, nil
		} else if err != nil {
			return nil, end, err
		}
		c.reader.Close()
		c.reader, c.at = next, at
	}
}

func (c *cursor) open() (err error) {
	switch {
	case c.reader != nil:
	case c.mayRotate:
		c.reader, c.at, err = journal.Resume(c.path, c.at)
	default:
		c.reader, err = journal.Open(c.path)
	}
	return err
}

// join returns new bytes each time, because a transport may hold them after a timeout.
func (c *cursor) join() (request []byte, end int64, err error) {
	for end = c.at.Offset; ; {
		next, err := c.reader.End(end)
		first := end == c.at.Offset
		if next == end || !first && int64(len(request))+next-end > maxRequest {
			return request, end, err
		}
		// Only now does a compressed frame show its size.
		longer, err := c.reader.Append(request, end, next)
		if err != nil || !first && len(longer) > maxRequest {
			return request, end, err
		}
		request, end = longer, next
	}
}

// moveTo takes an end that peek returned.
func (c *cursor) moveTo(end int64) {
	if c.at.Offset = end; c.mayRotate && c.at.Mark == 0 {
		c.at.Mark = c.reader.Mark()
	}
}

// skipRest moves past all whole frames, and shows them to visit.
func (c *cursor) skipRest(visit func(request []byte)) error {
	for {
		request, end, err := c.peek()
		visit(request)
		if err != nil || end == c.at.Offset {
			return err
		}
		c.moveTo(end)
	}
}

func (c *cursor) close() {
	if c.reader != nil {
		c.reader.Close()
	}
}

// spansIn counts for a report, so damage counts as one more span, not as none.
func spansIn(request []byte) int {
	spans, err := journal.CountSpans(request)
	if err != nil {
		spans++
	}
	return spans
}
