package values

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

var (
	errCutShort     = errors.New("a tuple's payload is cut short")
	errTrailing     = errors.New("a tuple's payload has bytes after its last value")
	errUnknownTag   = errors.New("a tuple's payload holds a value of an unknown type")
	errNotCanonical = errors.New("a tuple's payload is not in canonical form")
	errTooDeep      = errors.New("a tuple's payload nests too deep")
)

// Check returns how many values payload holds, or an error unless it is exactly
// what [Append] writes for some values. It does not allocate.
func Check(payload []byte) (count int, err error) {
	count, rest, err := checkValues(payload, 0)
	if err != nil {
		return 0, err
	}
	if len(rest) > 0 {
		return 0, errTrailing
	}
	return count, nil
}

// checkValues checks a count and that many values.
func checkValues(data []byte, depth int) (count int, rest []byte, err error) {
	count, rest, err = checkCount(data)
	for i := 0; i < count && err == nil; i++ {
		rest, err = checkValue(rest, depth)
	}
	return count, rest, err
}

func checkValue(data []byte, depth int) (rest []byte, err error) {
	if len(data) == 0 {
		return nil, errCutShort
	}
	tag, rest := data[0], data[1:]
	if (tag == tagList || tag == tagMap) && depth == MaxDepth {
		return nil, errTooDeep
	}
	switch tag {
	case tagNil, tagFalse, tagTrue:
	case tagInt:
		_, rest, err = checkVarint(rest)
	case tagFloat:
		rest, err = checkFloat(rest)
	case tagString, tagBytes:
		_, rest, err = checkBytes(rest)
	case tagList:
		_, rest, err = checkValues(rest, depth+1)
	case tagMap:
		rest, err = checkEntries(rest, depth+1)
	default:
		err = errUnknownTag
	}
	return rest, err
}

func checkEntries(data []byte, depth int) ([]byte, error) {
	count, rest, err := checkCount(data)
	var key, previous []byte
	for i := 0; i < count && err == nil; i++ {
		if key, rest, err = checkBytes(rest); err != nil {
			return nil, err
		}
		if i > 0 && bytes.Compare(previous, key) >= 0 {
			return nil, errNotCanonical
		}
		previous = key
		rest, err = checkValue(rest, depth)
	}
	return rest, err
}

func checkFloat(data []byte) ([]byte, error) {
	if len(data) < 8 {
		return nil, errCutShort
	}
	if bits := binary.LittleEndian.Uint64(data); bits != nanBits && math.IsNaN(math.Float64frombits(bits)) {
		return nil, errNotCanonical
	}
	return data[8:], nil
}

func checkBytes(data []byte) (content, rest []byte, err error) {
	length, rest, err := checkCount(data)
	return rest[:length], rest[length:], err
}

// checkCount reads a count of things that take at least a byte each.
func checkCount(data []byte) (count int, rest []byte, err error) {
	n, rest, err := checkVarint(data)
	if n > uint64(len(rest)) {
		return 0, nil, errCutShort
	}
	return int(n), rest, err
}

func checkVarint(data []byte) (n uint64, rest []byte, err error) {
	n, size := binary.Uvarint(data)
	switch {
	case size == 0:
		return 0, nil, errCutShort
	case size < 0 || size > 1 && data[size-1] == 0:
		return 0, nil, errNotCanonical
	}
	return n, data[size:], nil
}
