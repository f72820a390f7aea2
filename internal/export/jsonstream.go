package export

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// wholeDocument is the size up to which a document is parsed at once.
const wholeDocument = 8 << 20

// longList matches the beginning of a document that can be read a list element at a time.
var longList = regexp.MustCompile(`^\{\s*("(?:result|trace)"\s*:\s*\{\s*)?"(?:resourceSpans|resource_spans|batches|data)"\s*:\s*\[`)

// jsonStream reads JSON values that follow one another, whatever the line breaks within and between them.
func (r *reader) jsonStream(in *window) error {
	for skipBlank(in) {
		if err := r.hurry(in, quickLines); err != nil || !skipBlank(in) {
			return err
		}
		if r.skipTornLine(in) {
			continue
		}
		if err := r.jsonValue(in, 0); err != nil {
			if is[torn](err) {
				r.noteRunsIn(in.ahead)
			}
			return err
		}
	}
	return nil
}

// skipBlank moves to the next value, if there is one. Files that were joined have byte order marks within.
func skipBlank(in *window) bool {
	for {
		next := in.peek(len(byteOrderMark))
		switch {
		case len(next) == 0:
			return false
		case string(next) == byteOrderMark:
			in.skip(len(next))
		case strings.IndexByte(blank, next[0]) >= 0:
			in.skip(len(in.ahead) - len(bytes.TrimLeft(in.ahead, blank)))
		default:
			return true
		}
	}
}

// jsonValue reads a document, or an array of them that lies within depth others.
func (r *reader) jsonValue(in *window, depth int) error {
	if in.ahead[0] == '[' {
		if depth == maxJSONDepth {
			return damage{in.offset, errJSONDepth}
		}
		if err := r.countRecord(); err != nil {
			return damage{in.offset, err}
		}
		in.skip(1)
		return r.elements(in, func() error { return r.jsonValue(in, depth+1) })
	}
	object, err := peekObject(in, 0, wholeDocument)
	if errors.Is(err, errTooLong) {
		if found := longList.FindSubmatchIndex(in.ahead[:headSize]); found != nil {
			return r.longDocument(in, found[1], found[2] >= 0)
		}
		object, err = peekObject(in, 0, maxRecord)
	}
	if err != nil {
		return err
	}
	return r.consume(in, object, 0, len(object))
}

// consume reads a document that, from its byte start on, stands for the next n bytes.
func (r *reader) consume(in *window, document []byte, start, n int) error {
	if err := r.parse(document); err != nil {
		return damageIn(in.offset, -start, err)
	}
	in.skip(n)
	return nil
}

func (r *reader) parse(document []byte) error {
	parsed, err := r.parser.ParseBytes(document)
	if err != nil || bytes.IndexByte(document, 0) >= 0 { // fastjson lets a hole of NULs pass within a string
		return syntaxError(document)
	}
	if err := r.document(parsed); err != nil {
		// The parser keeps no positions, but a value that is there only once gives its own away.
		if wrong := r.decoder.wrong; err == r.decoder.err && bytes.Count(document, wrong) == 1 {
			return inRecord{bytes.Index(document, wrong), err}
		}
		return err
	}
	return r.countRecord()
}

// elements reads the rest of an array.
func (r *reader) elements(in *window, read func() error) error {
	for first := true; skipBlank(in); first = false {
		if in.ahead[0] == ']' {
			in.skip(1)
			return nil
		}
		if !first {
			if in.ahead[0] != ',' {
				return damage{in.offset, fmt.Errorf("expected a comma, found %q", in.peek(16))}
			}
			if in.skip(1); !skipBlank(in) {
				break
			}
		}
		if err := r.pause(in); err != nil {
			return err
		}
		if err := read(); err != nil {
			return err
		}
	}
	return torn{in.offset}
}

// longDocument reads each element of a document's list as a document of its own,
// by putting the original's first n bytes before it.
func (r *reader) longDocument(in *window, n int, wrapped bool) error {
	opening, closing, open := slices.Clone(in.ahead[:n]), "]}", 1
	if wrapped {
		closing, open = "]}}", 2
	}
	in.skip(n)
	var document []byte
	err := r.elements(in, func() error {
		element, err := peekObject(in, 0, maxRecord)
		if err != nil {
			return err
		}
		document = append(append(append(document[:0], opening...), element...), closing...)
		return r.consume(in, document, len(opening), len(element))
	})
	if err != nil {
		return err
	}
	rest, err := peekObject(in, open, maxRecord)
	if err == nil {
		in.skip(len(rest))
	}
	return err
}
