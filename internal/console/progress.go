package console

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// barDelay keeps the bar from short work.
	barDelay    = time.Second
	barInterval = 100 * time.Millisecond
	barWidth    = 30
	clearLine   = "\r\x1b[K"
)

// Progress returns an Options.Progress that draws a bar on out while paths are
// read, or nil if out is no terminal, and a function that clears the bar.
func Progress(out io.Writer, paths []string) (update func(read int64), done func()) {
	if !TakesEscapes(out) {
		return nil, func() {}
	}
	bar := &progressBar{out: out, total: sizeOf(paths), due: time.Now().Add(barDelay)}
	return bar.update, bar.clear
}

// progressBar shows how much of the input has been read.
type progressBar struct {
	out io.Writer
	// total is 0 if the input's size is not known.
	total int64
	due   time.Time
	drawn bool
}

func (b *progressBar) update(read int64) {
	done := b.total > 0 && read >= b.total
	if time.Now().Before(b.due) && (!done || !b.drawn) {
		return
	}
	b.due, b.drawn = time.Now().Add(barInterval), true
	text := fmt.Sprintf("Reading: %d MB", read/1e6)
	if done {
		text = "Judging…"
	} else if b.total > 0 {
		text = fmt.Sprintf("Reading [%-*s] %d%%", barWidth, strings.Repeat("=", int(read*barWidth/b.total)), read*100/b.total)
	}
	_, _ = io.WriteString(b.out, clearLine+text) // the bar is no result
}

func (b *progressBar) clear() {
	if b.drawn {
		_, _ = io.WriteString(b.out, clearLine) // the bar is no result
	}
}

// sizeOf sums the files under paths. It is 0 if they include standard input.
func sizeOf(paths []string) (total int64) {
	if slices.Contains(paths, "-") {
		return 0
	}
	for _, path := range paths {
		WalkFiles(path, func(_ string, info fs.FileInfo) { total += info.Size() })
	}
	return total
}

// WalkFiles visits the regular files at or under path. Reading reports those that cannot be searched.
func WalkFiles(path string, visit func(name string, info fs.FileInfo)) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path += string(filepath.Separator) // enters a symbolic link
	}
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			visit(name, info)
		}
		return nil
	})
}
