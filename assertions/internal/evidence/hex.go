package evidence

import (
	"bytes"
	"encoding/binary"
)

// parseHex gives a number even for a wrong text, which tells such spans apart.
func parseHex(text []byte) (n uint64, ok bool) {
	if len(text) == 16 {
		high, highOK := parseHexWord(binary.BigEndian.Uint64(text))
		low, lowOK := parseHexWord(binary.BigEndian.Uint64(text[8:]))
		if highOK && lowOK {
			return high<<32 | low, true
		}
	}
	for _, c := range text {
		n = n<<4 | uint64(hexDigits[c])
	}
	return n, false
}

// parseHexWord reads eight digits at once. They were digits if writing them out gives the word again.
func parseHexWord(word uint64) (n uint64, ok bool) {
	const ones = 0x0101010101010101
	n = (word&(15*ones) + word>>6&ones*9) & (15 * ones)
	letters := (n + 6*ones) >> 4 & ones
	ok = n+'0'*ones+letters*('a'-'0'-10) == word
	n = (n | n>>4) & 0x00ff00ff00ff00ff
	n = (n | n>>8) & 0x0000ffff0000ffff
	return (n | n>>16) & 0xffffffff, ok
}

// hexDigits gives each lower-case digit's value, and 255 for any other byte.
var hexDigits = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(bytes.IndexByte([]byte("0123456789abcdef"), byte(c)))
	}
	return table
}()
