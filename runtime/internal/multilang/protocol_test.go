package multilang

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"testing"
)

// Whatever a child prints is messages, and then a breach or the end.
func FuzzMessages(f *testing.F) {
	f.Add([]byte("{\"pid\": 1}\nend\n\n{\"command\": \"emit\",\r\n\"anchors\": 5, \"id\": {}, \"tuple\": [1e999]}\r\nend\r\nend\n"))
	f.Fuzz(func(t *testing.T, output []byte) {
		for in := bufio.NewReaderSize(bytes.NewReader(output), 16); ; {
			m, err := readMessage(in)
			if _, breached := errors.AsType[breach](err); breached || err == io.EOF {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			if values, err := m.values(); err == nil && values == nil {
				t.Fatalf("%+v has neither values nor an error", m)
			}
			_, _ = m.anchors(), text(m.ID)
		}
	})
}
