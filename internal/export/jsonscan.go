package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// errTooLong says that an object goes on beyond a size that is less than the limit.
var errTooLong = errors.New("the object goes on")

// peekObject returns the next JSON object, or the rest of those that are open.
func peekObject(in *window, open, size int) ([]byte, error) {
	if open == 0 && in.ahead[0] != '{' {
		return nil, damage{in.offset, fmt.Errorf("expected a JSON object, found %q", in.peek(16))}
	}
	object := brackets{depth: open}
	for {
		closed := object.scan(in.ahead[:min(len(in.ahead), size)])
		switch {
		case object.depth > maxJSONDepth:
			return nil, damage{in.offset, errJSONDepth}
		case object.commas > maxJSONValues:
			return nil, damage{in.offset, errJSONValues}
		case closed:
			return in.ahead[:object.length], nil
		case open == 0 && object.length >= maxRecord && is[inRecord](syntaxError(in.ahead[:min(size, len(in.ahead))])): // a lost quote hides the end
			return nil, damageIn(in.offset, 0, syntaxError(in.ahead[:min(size, len(in.ahead))]))
		case object.length >= maxRecord:
			return nil, damage{in.offset, errRecordSize}
		case object.length >= size:
			return nil, errTooLong
		case in.more():
		case open > 0:
			return nil, torn{in.offset}
		default:
			return nil, unfinishedJSON(in.ahead, in.offset)
		}
	}
}

// brackets finds the end of a JSON value that arrives in pieces.
type brackets struct {
	length, depth, commas int
	inString              bool
}

// scan goes on through data, which begins as it did before, and reports whether the value has ended.
func (b *brackets) scan(data []byte) (closed bool) {
	depth, commas, inString, i := b.depth, b.commas, b.inString, b.length
	for ; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == ',':
			commas++
		case c == '{', c == '[':
			if depth++; depth > maxJSONDepth {
				b.depth = depth
				return false
			}
		case c == '}', c == ']':
			if depth--; depth == 0 {
				*b = brackets{length: i + 1, commas: commas}
				return true
			}
		}
	}
	*b = brackets{i, depth, commas, inString}
	return false
}

// unfinishedJSON tells a torn last record from a cut one that swallowed those after it.
func unfinishedJSON(record []byte, offset int64) error {
	record = bytes.TrimRight(record, blank+"\ufffd") // half a UTF-16 character reads as that
	if err := syntaxError(record); err != io.ErrUnexpectedEOF {
		return damageIn(offset, 0, err)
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
		return inRecord{int(syntax.Offset) - 1, err}
	}
	if err == nil {
		return errJSONDepth
	}
	return err
}
