package statefile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/stormproof/stormproof/runtime/internal/keyed"
)

// A log is this line and then frames: a little-endian length of 8 bytes, a CRC-32 of 4, and so many
// bytes. The first frame is the Header as JSON, and each other a record of package keyed.
const (
	firstLine = "stormproof state %d\n"
	version   = 1
	frameHead = 12
)

// Header says whose state a log has.
type Header struct {
	Bolt  string `json:"bolt"`
	Index int    `json:"index"`
	Tasks int    `json:"tasks"`
	// Feed describes the ways by which tuples come, since what is remembered of them holds only for these.
	Feed []string `json:"feed"`
	// Inherited says that revision 0 came from an earlier run.
	Inherited bool `json:"inherited,omitempty"`
}

func (h Header) append(b []byte) []byte {
	encoded, _ := json.Marshal(h) // plain data cannot fail
	return appendFrame(fmt.Appendf(b, firstLine, version), encoded)
}

func appendFrame(b, content []byte) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(len(content)))
	return append(binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(content)), content...)
}

func parse(path string, data []byte) (header Header, state *keyed.State, err error) {
	var found int
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	if _, err := fmt.Sscanf(string(line[:min(len(line), 40)])+"\n", firstLine, &found); err != nil {
		return header, nil, fmt.Errorf("the state in %s is damaged: its first line does not name a format", path)
	} else if found != version {
		return header, nil, fmt.Errorf("the state in %s has format %d, and this program reads only %d", path, found, version)
	}
	for len(rest) > 0 || state == nil {
		content, err := firstFrame(rest)
		if err == nil && state == nil {
			state, err = keyed.New(), json.Unmarshal(content, &header)
		} else if err == nil {
			err = state.Load(string(content))
		}
		if err != nil {
			return header, nil, fmt.Errorf("the state in %s is damaged at byte %d: %w", path, len(data)-len(rest), err)
		}
		rest = rest[frameHead+len(content):]
	}
	return header, state, nil
}

func firstFrame(b []byte) ([]byte, error) {
	if len(b) < frameHead || binary.LittleEndian.Uint64(b) > uint64(len(b)-frameHead) {
		return nil, errors.New("a record runs past the end")
	}
	content := b[frameHead:][:binary.LittleEndian.Uint64(b)]
	if len(content) == 0 || crc32.ChecksumIEEE(content) != binary.LittleEndian.Uint32(b[8:]) {
		return nil, errors.New("a record does not have its checksum")
	}
	return content, nil
}
