package tracing

import (
	"encoding/binary"
	"slices"
)

// keyInfo has the bytes that all attributes with a key begin with, up to the value itself.
type keyInfo struct {
	name string
	typ  valueType
	// field is the KeyValue's key field.
	field []byte
	// head, up to size, is for a value of no length. Its own size is fixed, so that it is copied without a call.
	head [headSize]byte
	size int
}

const headSize = 48

func newKey(name string, typ valueType) keyInfo {
	k := keyInfo{name: name, typ: typ, field: appendField(nil, tagKey, []byte(name))}
	head := append(appendAttrHeader(nil, k.field, 2), tagString, 0)
	switch typ {
	case numberValue:
		head = append(appendAttrHeader(nil, k.field, 1), tagInt)
	case numbersValue:
		head = append(appendAttrHeader(nil, k.field, 2), tagArray, 0)
	}
	k.size = copy(k.head[:len(head)], head)
	return k
}

// appendHead appends the head with room for a value of so many bytes, which is short enough for
// each length to fit in a byte. It returns that room too.
func (k *keyInfo) appendHead(b []byte, size int) (_, value []byte) {
	at := len(b)
	b = slices.Grow(b, headSize+size)
	head := (*[headSize]byte)(b[at : at+headSize])
	*head = k.head
	if head[1] = k.head[1] + byte(size); k.typ == numberValue {
		head[k.size-2] = 1 + byte(size)
	} else {
		head[k.size-3], head[k.size-1] = 2+byte(size), byte(size)
	}
	b = b[:at+k.size+size]
	return b, b[at+k.size:]
}

// appendAttr appends an attribute field of a Span.
func appendAttr(b []byte, a *attr) []byte {
	switch k := &keys[a.key]; k.typ {
	case hexValue:
		b, value := k.appendHead(b, hexDigits)
		putHex(value, uint64(a.number))
		return b
	case numberValue:
		return appendNumber(b, k, a.number)
	case numbersValue:
		return appendNumbers(b, k, a.numbers)
	case textsValue:
		return appendTexts(b, k, a.text)
	default:
		return appendText(b, k, a.text)
	}
}

// appendAttrHeader appends all of an attribute that precedes its AnyValue's content.
func appendAttrHeader(b, key []byte, valueSize int) []byte {
	b = append(appendHeader(b, tagAttr, len(key)+fieldSize(valueSize)), key...)
	return appendHeader(b, tagValue, valueSize)
}

func appendNumber(b []byte, k *keyInfo, n int64) []byte {
	b, value := k.appendHead(b, varintSize(n))
	binary.PutUvarint(value, uint64(n))
	return b
}

func appendText(b []byte, k *keyInfo, text string) []byte {
	if k.size+len(text) < 1<<7 {
		b, value := k.appendHead(b, len(text))
		copy(value, text)
		return b
	}
	b = appendAttrHeader(b, k.field, fieldSize(len(text)))
	return append(appendHeader(b, tagString, len(text)), text...)
}

func appendNumbers(b []byte, k *keyInfo, numbers []int) []byte {
	size := 0
	for _, n := range numbers {
		size += 3 + varintSize(int64(n))
	}
	if k.size+size < 1<<7 {
		b, _ = k.appendHead(b, size)
		b = b[:len(b)-size]
	} else {
		b = appendHeader(appendAttrHeader(b, k.field, fieldSize(size)), tagArray, size)
	}
	for _, n := range numbers {
		b = binary.AppendUvarint(append(b, tagElement, byte(1+varintSize(int64(n))), tagInt), uint64(n))
	}
	return b
}

func appendTexts(b []byte, k *keyInfo, text string) []byte {
	var elements []byte
	for _, part := range texts(text) {
		elements = appendField(elements, tagElement, appendField(nil, tagString, []byte(part)))
	}
	return appendField(appendAttrHeader(b, k.field, fieldSize(len(elements))), tagArray, elements)
}

// putHex writes n as 16 lower-case hex digits.
func putHex(b []byte, n uint64) {
	binary.BigEndian.PutUint64(b[8:], hexOf(uint32(n)))
	binary.BigEndian.PutUint64(b, hexOf(uint32(n>>32)))
}

// hexOf returns the eight hex digits of n, one in each byte.
func hexOf(n uint32) uint64 {
	const eachByte = 0x0101010101010101
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * eachByte)
	letters := (x + 6*eachByte) >> 4 & eachByte
	return x + '0'*eachByte + letters*('a'-'0'-10)
}
