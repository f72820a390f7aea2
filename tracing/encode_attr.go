package tracing

import "encoding/binary"

// encodeKey returns the bytes that all attributes with this key share. For a hex
// value that is all before the digits; for the others, the KeyValue's key field.
func encodeKey(name string, typ valueType) []byte {
	key := appendField(nil, tagKey, []byte(name))
	if typ != hexValue {
		return key
	}
	return appendHeader(appendAttrHeader(nil, key, fieldSize(hexDigits)), tagString, hexDigits)
}

// appendAttr appends an attribute field of a Span.
func appendAttr(b []byte, a *attr) []byte {
	switch k := &keys[a.key]; k.typ {
	case hexValue:
		return appendHex(append(b, k.encoded...), uint64(a.number))
	case numberValue:
		return appendNumber(b, k, a.number)
	case numbersValue:
		return appendNumbers(b, k, a.numbers)
	case textsValue:
		return appendTexts(b, k, a.text)
	default:
		b = appendAttrHeader(b, k.encoded, fieldSize(len(a.text)))
		return append(appendHeader(b, tagString, len(a.text)), a.text...)
	}
}

// appendAttrHeader appends all of an attribute that precedes its AnyValue's content.
func appendAttrHeader(b, key []byte, valueSize int) []byte {
	b = append(appendHeader(b, tagAttr, len(key)+fieldSize(valueSize)), key...)
	return appendHeader(b, tagValue, valueSize)
}

func appendNumber(b []byte, k *keyInfo, n int64) []byte {
	size := 1 + varintSize(n) // with our short keys, each length fits in one byte
	b = append(append(b, tagAttr, byte(len(k.encoded)+2+size)), k.encoded...)
	return binary.AppendUvarint(append(b, tagValue, byte(size), tagInt), uint64(n))
}

func appendNumbers(b []byte, k *keyInfo, numbers []int) []byte {
	size := 0
	for _, n := range numbers {
		size += 3 + varintSize(int64(n))
	}
	b = appendHeader(appendAttrHeader(b, k.encoded, fieldSize(size)), tagArray, size)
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
	return appendField(appendAttrHeader(b, k.encoded, fieldSize(len(elements))), tagArray, elements)
}

// appendHex appends n as 16 lower-case hex digits.
func appendHex(b []byte, n uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, hexOf(uint32(n>>32))), hexOf(uint32(n)))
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
