package franz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// mostKept is the largest read buffer that a connection keeps between answers.
const mostKept = 16 << 20

// conn shows a Recorder the requests before the broker has them, and the answers
// before the client has. What cannot be recorded does not get through.
type conn struct {
	net.Conn
	recorder *Recorder
	incoming []byte

	mu      sync.Mutex
	awaited map[int32]exchange // by correlation id
}

// exchange is a request whose answer is of interest.
type exchange struct {
	answer kmsg.Response
	// number counts fetch requests.
	number int64
}

// NetConn returns what the dialer made, such as a *tls.Conn, for the user's hooks.
func (c *conn) NetConn() net.Conn { return c.Conn }

func (c *conn) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		var frame []byte
		var whole bool
		if frame, rest, whole = cutFrame(rest); !whole {
			return 0, errors.New("cannot record a request that is written in pieces")
		}
		if err := c.request(frame); err != nil {
			return 0, fmt.Errorf("a request was not sent, since it cannot be recorded: %w", err)
		}
	}
	return c.Conn.Write(data)
}

func (c *conn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	for c.incoming = append(c.incoming, data[:n]...); ; {
		frame, rest, whole := cutFrame(c.incoming)
		if !whole {
			return n, err
		}
		if err := c.answer(frame); err != nil {
			return 0, fmt.Errorf("an answer was dropped, since it cannot be recorded: %w", err)
		}
		if cap(c.incoming) > mostKept {
			c.incoming = nil
		}
		c.incoming = append(c.incoming[:0], rest...)
	}
}

func cutFrame(data []byte) (frame, rest []byte, whole bool) {
	if len(data) < 4 || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, false
	}
	end := 4 + int(binary.BigEndian.Uint32(data))
	return data[4:end], data[end:], true
}

func (c *conn) request(frame []byte) error {
	in := kbin.Reader{Src: frame}
	key, version, correlation := kmsg.Key(in.Int16()), in.Int16(), in.Int32()
	if key != kmsg.Fetch && key != kmsg.Metadata && key != kmsg.OffsetCommit && key != kmsg.TxnOffsetCommit {
		return nil // SASL's secrets, among others, are not even parsed
	}
	request := key.Request()
	if version > request.MaxVersion() {
		return fmt.Errorf("version %d of %s is unknown", version, key.Name())
	}
	request.SetVersion(version)
	if in.NullableString(); request.IsFlexible() { // the client's id
		kmsg.SkipTags(&in)
	}
	if err := errors.Join(in.Complete(), request.ReadFrom(in.Src)); err != nil {
		return fmt.Errorf("%s: %w", key.Name(), err)
	}
	number, err := c.recorder.sending(request)
	if err == nil && (key == kmsg.Fetch || key == kmsg.Metadata) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.awaited[correlation] = exchange{request.ResponseKind(), number}
	}
	return err
}

func (c *conn) answer(frame []byte) error {
	in := kbin.Reader{Src: frame}
	correlation := in.Int32()
	c.mu.Lock()
	e, awaited := c.awaited[correlation]
	delete(c.awaited, correlation)
	c.mu.Unlock()
	if !awaited {
		return nil
	}
	if e.answer.IsFlexible() {
		kmsg.SkipTags(&in)
	}
	if err := errors.Join(in.Complete(), e.answer.ReadFrom(in.Src)); err != nil {
		return fmt.Errorf("%s: %w", kmsg.NameForKey(e.answer.Key()), err)
	}
	c.recorder.received(e.answer, e.number)
	return nil
}
