package keyed

import (
	"encoding/binary"
	"math"
)

// Texts and counts are most keys and values, and by reflection they took a seventh of a counter's time.

const (
	majorCount, majorText = 0, 3 << 5
	// A head's low five bits are its number if that is below this, and else say how many bytes follow.
	firstLong = 24
)

// Append is [Encode], onto b.
func Append[T any](b []byte, value T) ([]byte, error) {
	switch v := any(value).(type) {
	case string:
		return append(appendHead(b, majorText, uint64(len(v))), v...), nil
	case int64:
		if v >= 0 {
			return appendHead(b, majorCount, uint64(v)), nil
		}
	case int:
		if v >= 0 {
			return appendHead(b, majorCount, uint64(v)), nil
		}
	}
	encoded, err := Encode(value)
	return append(b, encoded...), err
}

func appendHead(b []byte, major byte, n uint64) []byte {
	switch {
	case n < firstLong:
		return append(b, major|byte(n))
	case n <= math.MaxUint8:
		return append(b, major|firstLong, byte(n))
	case n <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(b, major|(firstLong+1)), uint16(n))
	case n <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(b, major|(firstLong+2)), uint32(n))
	}
	return binary.BigEndian.AppendUint64(append(b, major|(firstLong+3)), n)
}

// Read is [Decode], of what is not empty.
func Read[T any](stored string) (value T, err error) {
	if stored[0] <= firstLong+2 {
		count := int64(stored[0])
		if len(stored) > 1 {
			count = 0
		}
		for _, digit := range []byte(stored[1:]) {
			count = count<<8 | int64(digit)
		}
		switch v := any(&value).(type) {
		case *int64:
			*v = count
			return value, nil
		case *int:
			*v = int(count)
			return value, nil
		}
	}
	var other T
	err = Decode(stored, &other)
	return other, err
}
