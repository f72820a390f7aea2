package export

import (
	"bytes"
	"io"
)

// window is a buffered reader whose buffer grows to hold a whole record. It grows
// only as bytes arrive, so a wrong length costs no more memory than the file has.
type window struct {
	source io.Reader
	buffer []byte
	// ahead is the part of buffer that is read but not yet skipped.
	ahead []byte
	// offset is where ahead begins in the source.
	offset int64
	// err is why the source gives no more.
	err error
}

func (w *window) reset(source io.Reader) {
	*w = window{source: source, buffer: w.buffer}
}

// peek returns the next n bytes, or fewer if the source ends. They stay valid until it reads
// again. It reads little more than it returns, so that unread has little to copy.
func (w *window) peek(n int) []byte {
	for len(w.ahead) < n && w.moreUpTo(max(n, headSize)) {
	}
	return w.ahead[:min(n, len(w.ahead))]
}

func (w *window) skip(n int) {
	w.ahead = w.ahead[n:]
	w.offset += int64(n)
}

// unread puts back the last bytes that were skipped, and all that is ahead, which frees
// the buffer. A failure of the source is met again after them.
func (w *window) unread(skipped []byte) {
	rest, err := w.source, w.err
	if err != nil {
		rest = readerFunc(func([]byte) (int, error) { return 0, err })
	}
	w.offset -= int64(len(skipped))
	w.source, w.ahead, w.err = io.MultiReader(bytes.NewReader(append(skipped, w.ahead...)), rest), nil, nil
}

// more lengthens ahead, and reports whether it could.
func (w *window) more() bool { return w.moreUpTo(len(w.ahead) + headSize) }

func (w *window) moreUpTo(limit int) bool {
	have := len(w.ahead)
	if w.err == nil && cap(w.ahead)-have < headSize/4 {
		if len(w.buffer) < have+max(headSize, have/4) {
			w.buffer = make([]byte, max(2*headSize, min(2*have, maxRecord+4*headSize), have+headSize))
		}
		w.ahead = w.buffer[:copy(w.buffer, w.ahead)]
	}
	for w.err == nil && len(w.ahead) == have {
		var n int
		n, w.err = w.source.Read(w.ahead[have:min(cap(w.ahead), limit)])
		w.ahead = w.ahead[:have+n]
	}
	return len(w.ahead) > have
}

// Read lets a layer unpack what the window holds.
func (w *window) Read(p []byte) (int, error) {
	if len(w.peek(1)) == 0 {
		return 0, w.err
	}
	n := copy(p, w.ahead)
	w.skip(n)
	return n, nil
}

// failure returns why the source gave no more, unless it simply ended.
func (w *window) failure() error {
	if w.err == io.EOF {
		return nil
	}
	return w.err
}
