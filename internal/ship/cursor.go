package ship

import "github.com/stormproof/stormproof/internal/journal"

// maxRequest is far below gRPC's 4 MiB, and within the 1 MiB that proxies such as
// nginx allow. Only a frame of one huge span makes a request larger.
const maxRequest = 1 << 20

// cursor is a place in a journal: the start of the first frame not yet sent.
type cursor struct {
	path   string
	offset int64
	reader *journal.Reader
}

// peek joins the next whole frames into a request, and says where they end. The
// bytes are new each time, because a transport may hold them after a timeout.
func (c *cursor) peek() (request []byte, end int64, err error) {
	end = c.offset
	if c.reader == nil {
		if c.reader, err = journal.Open(c.path); err != nil {
			return nil, end, err
		}
	}
	for {
		next, err := c.reader.End(end)
		if next == end || end > c.offset && next-c.offset > maxRequest {
			return request, end, err
		}
		if request, err = c.reader.Append(request, end, next); err != nil {
			return request, end, err
		}
		end = next
	}
}

// skipRest moves past all whole frames, and returns how many spans they hold.
func (c *cursor) skipRest() (spans int, err error) {
	for {
		request, end, err := c.peek()
		spans += spansIn(request)
		if err != nil || end == c.offset {
			return spans, err
		}
		c.offset = end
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
