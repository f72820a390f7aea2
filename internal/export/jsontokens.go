package export

import "github.com/valyala/fastjson"

// maxSkipDepth is far within maxJSONDepth.
const maxSkipDepth = 64

// tokens steps through strict JSON. Once it has failed, it is at the end.
type tokens struct {
	data   []byte
	at     int
	failed bool
	// parser reads the rare tokens, and unescaped holds the strings that it read.
	parser    fastjson.Parser
	unescaped []byte
}

func (t *tokens) fail() { t.at, t.failed = len(t.data), true }

// peek moves to the next token and returns its first byte, or 0 at the end.
func (t *tokens) peek() byte {
	data, at := t.data, t.at
	for ; at < len(data); at++ {
		if c := data[at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			t.at = at
			return c
		}
	}
	t.at = at
	return 0
}

// next skips c if that is the next token.
func (t *tokens) next(c byte) bool {
	if t.peek() != c {
		return false
	}
	t.at++
	return true
}

func (t *tokens) expect(c byte) {
	if !t.next(c) {
		t.fail()
	}
}

// literal skips text if that is exactly what comes next.
func (t *tokens) literal(text string) bool {
	if rest := t.data[t.at:]; len(rest) < len(text) || string(rest[:len(text)]) != text {
		return false
	}
	t.at += len(text)
	return true
}

// enter begins an object or an array, and reports whether it holds anything.
func (t *tokens) enter(opening, closing byte) bool {
	t.expect(opening)
	return !t.next(closing) && !t.failed
}

func (t *tokens) object() bool { return t.enter('{', '}') }

// array takes null for an empty one.
func (t *tokens) array() bool { return (t.peek() != 'n' || !t.literal("null")) && t.enter('[', ']') }

// more reports whether a comma follows, and else ends the object or array.
func (t *tokens) more(closing byte) bool {
	if t.next(',') {
		return true
	}
	t.expect(closing)
	return false
}

// key reads up to a member's value. Escapes stay, so such a key equals none that is known.
func (t *tokens) key() []byte {
	key, _ := t.rawString()
	t.expect(':')
	return key
}

func (t *tokens) rawString() (raw []byte, escaped bool) {
	t.expect('"')
	data, from := t.data, t.at
	for i := from; i < len(data); i++ {
		if c := data[i]; c == '"' {
			t.at = i + 1
			return data[from:i], escaped
		} else if c == '\\' && i+1 < len(data) && data[i+1] >= ' ' {
			escaped = true
			i++
		} else if c < ' ' {
			break
		}
	}
	t.fail()
	return nil, false
}

func (t *tokens) text() []byte {
	raw, escaped := t.rawString()
	if !escaped {
		return raw
	}
	from := len(t.unescaped)
	t.unescaped = append(t.unescaped, t.parse(t.data[t.at-len(raw)-2:t.at]).GetStringBytes()...)
	return t.unescaped[from:]
}

// parse returns a value that is valid until the next call, or nil if it failed.
func (t *tokens) parse(value []byte) *fastjson.Value {
	parsed, err := t.parser.ParseBytes(value)
	if err != nil {
		t.fail()
	}
	return parsed
}

// skip moves past any value, and returns it.
func (t *tokens) skip(depth int) []byte {
	first := t.peek()
	from := t.at
	switch {
	case depth > maxSkipDepth:
		t.fail()
	case first == '"':
		t.rawString()
	case first == '{':
		for more := t.object(); more; more = t.more('}') {
			t.key()
			t.skip(depth + 1)
		}
	case first == '[':
		for more := t.array(); more; more = t.more(']') {
			t.skip(depth + 1)
		}
	case first == '-', '0' <= first && first <= '9':
		t.number()
	case !t.literal("true") && !t.literal("false") && !t.literal("null"):
		t.fail()
	}
	return t.data[from:t.at]
}

func (t *tokens) number() {
	t.literal("-")
	if t.digits(); t.literal(".") {
		t.digits()
	}
	if t.literal("e") || t.literal("E") {
		_ = t.literal("+") || t.literal("-")
		t.digits()
	}
}

func (t *tokens) digits() {
	from := t.at
	for t.at < len(t.data) && t.data[t.at]-'0' <= 9 {
		t.at++
	}
	if t.at == from {
		t.fail()
	}
}
