package multilang

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/stormproof/stormproof/internal/printable"
)

const (
	// logFiles is how many files share a log's limit. The oldest is dropped whole.
	logFiles = 10
	// longestText, in characters, keeps one message from crowding out the rest.
	longestText = 64 << 10
)

// childLog keeps the newest of what a task's children log. It is apart from the
// worker's log, so that no child can crowd out the worker's lines. A line that
// cannot be written is lost: unlike a span, it proves nothing.
type childLog struct {
	path     string
	fileSize int

	mu      sync.Mutex
	file    *os.File // nil until there is something to write
	size    int      // with pending
	pending []byte
	closed  bool
}

// Write takes one line, and keeps it until flush.
func (l *childLog) Write(line []byte) (int, error) {
	escaped := printable.JSON(line)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return len(line), nil
	}
	if l.file == nil {
		l.open()
	}
	if l.size > 0 && l.size+len(escaped) > l.fileSize {
		l.rotate()
	}
	l.pending, l.size = append(l.pending, escaped...), l.size+len(escaped)
	return len(line), nil
}

// open goes on where an earlier child of the task left off.
func (l *childLog) open() {
	l.file, _ = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	l.size = 0
	if info, err := l.file.Stat(); err == nil {
		l.size = int(info.Size())
	}
}

func (l *childLog) rotate() {
	l.writePending()
	_ = l.file.Close()
	_ = os.Remove(l.older(logFiles - 1)) // a rename over it would make ext4 wait for the disk
	for age := logFiles - 1; age > 0; age-- {
		_ = os.Rename(l.older(age-1), l.older(age))
	}
	l.open()
}

func (l *childLog) older(age int) string {
	if age == 0 {
		return l.path
	}
	return fmt.Sprintf("%s.%d.log", strings.TrimSuffix(l.path, ".log"), age)
}

func (l *childLog) writePending() {
	if len(l.pending) > 0 {
		_, _ = l.file.Write(l.pending)
		l.pending = l.pending[:0]
	}
}

func (l *childLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writePending()
}

// close reports whether this child has logged anything.
func (l *childLog) close() (used bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writePending()
	_ = l.file.Close()
	l.closed = true
	return l.file != nil
}
