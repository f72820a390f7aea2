package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/valyala/fastjson"
)

const maxJSONRecord = 256 << 20

// jsonStream reads OTLP JSON documents that follow one another, whatever the
// line breaks within and between them.
func (r *reader) jsonStream() error {
	var parser fastjson.Parser
	offset := int64(0)
	for first := true; ; first = false {
		skipped, err := r.skipBlank()
		offset += skipped
		if err == io.EOF && first {
			return errEmpty
		} else if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := r.readObject(offset); err != nil {
			return err
		}
		document, err := parser.ParseBytes(r.record)
		if err != nil {
			return damage{offset, syntaxError(r.record)}
		}
		if err := r.jsonTraces(document); err != nil {
			return damage{offset, err}
		}
		offset += int64(len(r.record))
	}
}

// skipBlank moves to the next value. Files that were joined have byte order marks within.
func (r *reader) skipBlank() (skipped int64, err error) {
	for {
		next, err := r.input.Peek(len(byteOrderMark))
		n := 1
		switch {
		case len(next) == 0:
			return skipped, err
		case string(next) == byteOrderMark:
			n = len(next)
		case strings.IndexByte(blank, next[0]) < 0:
			return skipped, nil
		}
		if _, err := r.input.Discard(n); err != nil {
			return skipped, err
		}
		skipped += int64(n)
	}
}

// readObject reads one JSON object, which begins at offset, into r.record.
func (r *reader) readObject(offset int64) error {
	r.record = r.record[:0]
	var object braces
	for closed := false; !closed; {
		if _, err := r.input.Peek(1); err == io.EOF {
			return unfinishedJSON(r.record, offset)
		} else if err != nil {
			return err
		}
		data, _ := r.input.Peek(r.input.Buffered()) // cannot fail: the bytes are there
		if len(r.record) == 0 && data[0] != '{' {
			return damage{offset, fmt.Errorf("expected a JSON object, found %q", data[:min(len(data), 16)])}
		}
		var n int
		n, closed = object.scan(data)
		r.record = append(r.record, data[:n]...)
		if len(r.record) > maxJSONRecord {
			return damage{offset, fmt.Errorf("the JSON object does not end within the limit of %d MiB", maxJSONRecord>>20)}
		}
		if _, err := r.input.Discard(n); err != nil {
			return err
		}
	}
	return nil
}

// braces finds the end of a JSON object that arrives in pieces.
type braces struct {
	depth             int
	inString, escaped bool
}

// scan returns how much of data belongs to the object, and whether it ends there.
func (b *braces) scan(data []byte) (n int, closed bool) {
	depth, inString, i := b.depth, b.inString, 0
	if b.escaped {
		i++
	}
	for ; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1, true
			}
		}
	}
	*b = braces{depth, inString, i > len(data)}
	return len(data), false
}

// unfinishedJSON tells a torn last record from a cut one that swallowed those after it.
func unfinishedJSON(record []byte, offset int64) error {
	record = bytes.TrimRight(record, blank)
	if err := syntaxError(record); err != io.ErrUnexpectedEOF {
		return damage{offset, err}
	}
	if len(otlpJSON.FindAllIndex(record, 2)) > 1 {
		return damage{offset, errors.New("another record begins before it ends")}
	}
	return torn{offset}
}

// syntaxError asks encoding/json what is wrong, since fastjson's errors quote the whole input.
func syntaxError(record []byte) error {
	err := json.NewDecoder(bytes.NewReader(record)).Decode(&struct{}{})
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%w, %d bytes in", err, syntax.Offset)
	}
	if err == nil {
		return fmt.Errorf("its JSON is nested more than %d deep", fastjson.MaxDepth)
	}
	return err
}
