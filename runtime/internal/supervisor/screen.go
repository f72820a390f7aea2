package supervisor

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/printable"
)

const (
	eraseBelow = "\r\x1b[J"
	// With wrapping off, a row of wide characters is still one row.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// Screen is standard error. On a terminal it keeps a table below all that is written.
// The zero Screen draws none.
//
// The cursor rests on the table's first row, so erasing never takes a line that came another way.
type Screen struct {
	// Workers write to pipe. It is nil unless there is a terminal.
	pipe, source *os.File
	copied       chan struct{}

	mu    sync.Mutex
	table string
	// midLine is when a line was left unfinished, or zero.
	midLine time.Time
}

// NewScreen returns one that must be closed.
func NewScreen() *Screen {
	if !console.TakesEscapes(os.Stderr) {
		return &Screen{}
	}
	source, pipe, err := os.Pipe()
	if err != nil {
		return &Screen{} // plain lines will do
	}
	s := &Screen{pipe: pipe, source: source, copied: make(chan struct{})}
	go func() {
		defer close(s.copied)
		for chunk := make([]byte, 64<<10); ; {
			n, err := source.Read(chunk)
			if err != nil {
				return
			}
			_, _ = s.Write(chunk[:n]) // workers must not block on a terminal that has gone
		}
	}()
	return s
}

func (s *Screen) redraws() bool { return s != nil && s.pipe != nil }

// inPlaceOf returns where a worker writes what is meant for file.
func (s *Screen) inPlaceOf(file *os.File) *os.File {
	if s.redraws() && console.IsTerminal(file) {
		return s.pipe
	}
	return file
}

// Write puts text above the table.
func (s *Screen) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) == 0 {
		return 0, nil
	}
	var before string
	if s.table != "" {
		before = eraseBelow
	}
	if s.midLine = (time.Time{}); text[len(text)-1] != '\n' {
		s.midLine, s.table = time.Now(), ""
	}
	_, err := io.WriteString(os.Stderr, before+string(text)+s.table)
	return len(text), err
}

// draw replaces the table. Rows are cut to the terminal, and the other lines wrapped.
func (s *Screen) draw(head string, rows, notes []string) {
	width, height, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = 80, 24
	}
	top, bottom := wrap(head, width-1), []string{}
	for _, note := range notes {
		bottom = append(bottom, wrap(note, width-1)...)
	}
	if room := max(1, height-1-len(top)-len(bottom)); len(rows) > room {
		rows = append(rows[:room-1], fmt.Sprintf("  and %d more", len(rows)-max(1, room-1)))
	}
	lines := slices.Concat(top, rows, bottom)
	lines = lines[:min(len(lines), height-1)]
	for i, line := range lines {
		lines[i] = printable.Clip(line, width-1)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	before := ""
	if time.Since(s.midLine) < time.Second {
		return // the rest of that line may yet come
	} else if !s.midLine.IsZero() {
		before, s.midLine = "\n", time.Time{}
	}
	// Each row is erased as it is written, since erasing all first would flicker.
	s.table = wrapOff + "\r\x1b[K" + strings.Join(lines, "\r\n\x1b[K") + "\r\n\x1b[J" + wrapOn + fmt.Sprintf("\x1b[%dA", len(lines))
	fmt.Fprint(os.Stderr, before+s.table)
}

func wrap(text string, width int) (lines []string) {
	rest := []rune(printable.Line(text))
	for len(rest) > width {
		cut := width
		for cut > (width+1)/2 && rest[cut] != ' ' {
			cut--
		}
		lines, rest = append(lines, string(rest[:cut])), []rune(strings.TrimPrefix(string(rest[cut:]), " "))
	}
	return append(lines, string(rest))
}

// Close passes on the workers' last output, and takes the table away. Writing still works.
func (s *Screen) Close() {
	if !s.redraws() {
		return
	}
	_ = s.pipe.Close()                                        // nothing is buffered
	_ = s.source.SetReadDeadline(time.Now().Add(time.Second)) // a worker's child may still hold the pipe
	<-s.copied
	_, s.pipe = s.source.Close(), nil
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.table != "" {
		fmt.Fprint(os.Stderr, eraseBelow)
	} else if !s.midLine.IsZero() {
		fmt.Fprintln(os.Stderr)
	}
	s.table = ""
}
