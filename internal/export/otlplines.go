package export

import (
	"encoding/base64"
	"encoding/binary"
)

// lineScanner reads OTLP JSON as exporters write it, without building a tree. It
// gives up on all that jsonDecoder might read otherwise: a key that is unknown
// or repeated, a resource after its spans, a value of an unexpected type.
type lineScanner struct {
	tokens
	out *scratch
	// pending holds the items of arrays and maps whose length is not yet known.
	pending []Value
	// general lends a jsonDecoder its memory.
	general reader
}

// seen has a bit for each key of an object that was read.
type seen uint8

func (l *lineScanner) once(keys *seen, key seen) {
	if *keys&key != 0 {
		l.fail()
	}
	*keys |= key
}

// scan visits the spans of the documents in data, and reports whether it read them all.
func (l *lineScanner) scan(out *scratch, data []byte) bool {
	l.out, l.data, l.at, l.failed, l.unescaped = out, data, 0, false, l.unescaped[:0]
	for l.peek(); l.at < len(data); l.peek() {
		if l.expect('{'); string(l.key()) != "resourceSpans" {
			return false
		}
		for more := l.array(); more; more = l.more(']') {
			l.resourceSpans()
		}
		l.expect('}')
	}
	return !l.failed
}

func (l *lineScanner) resourceSpans() {
	const resource, scopes seen = 1, 2
	var keys seen
	l.out.beginResource()
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "resource":
			if keys != 0 {
				l.fail()
			}
			keys = resource
			l.resource()
		case "scopeSpans":
			l.once(&keys, scopes)
			l.out.endResource()
			for more := l.array(); more; more = l.more(']') {
				l.scopeSpans()
			}
		case "schemaUrl":
			l.skip(0)
		default:
			l.fail()
		}
	}
}

func (l *lineScanner) resource() {
	var keys seen
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "attributes":
			l.once(&keys, 1)
			l.attributes(&l.out.resource.Attributes)
		case "droppedAttributesCount", "entityRefs":
			l.skip(0)
		default:
			l.fail()
		}
	}
}

func (l *lineScanner) scopeSpans() {
	var keys seen
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "spans":
			l.once(&keys, 1)
			for more := l.array(); more; more = l.more(']') {
				l.span()
			}
		case "scope", "schemaUrl":
			l.skip(0)
		default:
			l.fail()
		}
	}
}

func (l *lineScanner) span() {
	var keys seen
	span := l.out.beginSpan()
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "traceId":
			l.once(&keys, 1)
			l.id(span.Trace[:])
		case "spanId":
			l.once(&keys, 2)
			span.ID = l.spanID()
		case "parentSpanId":
			l.once(&keys, 4)
			span.Parent = l.spanID()
		case "endTimeUnixNano":
			l.once(&keys, 8)
			span.End = l.integer()
		case "attributes":
			l.once(&keys, 16)
			l.attributes(&span.Attributes)
		case "links":
			l.once(&keys, 32)
			for more := l.array(); more; more = l.more(']') {
				l.link(extend(&span.Links))
			}
		case "droppedAttributesCount":
			l.once(&keys, 64)
			n := l.integer()
			if span.DroppedAttributes = uint32(n); int64(span.DroppedAttributes) != n {
				l.fail()
			}
		case "name", "kind", "startTimeUnixNano", "flags", "status", "traceState", "events", "droppedEventsCount", "droppedLinksCount":
			l.skip(0)
		default:
			l.fail()
		}
	}
	if !l.failed {
		l.out.deliver(span)
	}
}

func (l *lineScanner) link(link *Ref) {
	var keys seen
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "traceId":
			l.once(&keys, 1)
			l.id(link.Trace[:])
		case "spanId":
			l.once(&keys, 2)
			link.ID = l.spanID()
		case "flags", "traceState", "attributes", "droppedAttributesCount":
			l.skip(0)
		default:
			l.fail()
		}
	}
}

func (l *lineScanner) id(id []byte) {
	text := l.text()
	// A span id of this length may be hex or base64, which only its trace id tells.
	if len(text) == base64.RawStdEncoding.EncodedLen(len(id)) || !parseID(text, id) {
		l.fail()
	}
}

func (l *lineScanner) spanID() uint64 {
	var id [8]byte
	l.id(id[:])
	return binary.BigEndian.Uint64(id[:])
}

func (l *lineScanner) integer() int64 {
	var text []byte
	if l.peek() == '"' {
		text = l.text()
	} else {
		text = l.skip(0)
	}
	whole, ok := parseInteger(text)
	if !ok {
		l.fail()
	}
	return whole
}

func (l *lineScanner) attributes(list *[]Attribute) {
	for more := l.array(); more; more = l.more(']') {
		a := extend(list)
		l.keyValue(&a.Key, &a.Value, 0)
	}
}

func (l *lineScanner) keyValue(key *[]byte, value *Value, depth int) {
	var keys seen
	for more := l.object(); more; more = l.more('}') {
		switch string(l.key()) {
		case "key":
			l.once(&keys, 1)
			*key = l.text()
		case "value":
			l.once(&keys, 2)
			l.value(value, depth)
		default:
			l.fail()
		}
	}
}

func (l *lineScanner) value(value *Value, depth int) {
	if depth >= maxNesting {
		l.fail()
	} else if l.object() {
		*value = l.valueOfKind(l.key(), depth)
		l.expect('}')
	}
}

func (l *lineScanner) valueOfKind(kind []byte, depth int) Value {
	switch string(kind) {
	case "stringValue":
		return Value{Kind: String, Text: l.text()}
	case "intValue":
		return Value{Kind: Int, Number: l.integer()}
	case "boolValue":
		return l.scalar(Bool)
	case "doubleValue":
		return l.scalar(Double)
	case "bytesValue":
		return l.scalar(Bytes)
	case "arrayValue":
		return l.items(Array, depth+1)
	case "kvlistValue":
		return l.items(Map, depth+1)
	}
	l.fail()
	return Value{}
}

// scalar leaves the kinds that the contract has no use for to jsonDecoder.
func (l *lineScanner) scalar(kind Kind) Value {
	l.general.scratch = l.out
	d := jsonDecoder{reader: &l.general}
	value := d.scalar(kind, l.parse(l.skip(0)))
	if d.err != nil {
		l.fail()
	}
	return value
}

func (l *lineScanner) items(kind Kind, depth int) Value {
	first := len(l.pending)
	if l.object() {
		if string(l.key()) != "values" {
			l.fail()
		}
		for more := l.array(); more; more = l.more(']') {
			var item Value
			if kind == Map {
				key := Value{Kind: String}
				l.keyValue(&key.Text, &item, depth)
				l.pending = append(l.pending, key)
			} else {
				l.value(&item, depth)
			}
			l.pending = append(l.pending, item)
		}
		l.expect('}')
	}
	items := l.out.takeItems(len(l.pending) - first)
	copy(items, l.pending[first:])
	l.pending = l.pending[:first]
	return Value{Kind: kind, Items: items}
}
