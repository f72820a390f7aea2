// Package checkpoint stores how far a durable spout's task has come.
package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
)

// format is the whole of a version 1 file, but for a last line with its CRC-32.
const format = "stormproof checkpoint 1\nrun %q\ncomponent %q\ntask %d\ndone through %q\n"

// File is one task's checkpoint. Several processes may save it at once: each
// saves only what is true, so an older value costs repeats and loses nothing.
type File struct {
	Path      string
	Run       string
	Component string
	Task      int
}

func (f File) render(id string) []byte {
	text := fmt.Appendf(nil, format, f.Run, f.Component, f.Task, id)
	return fmt.Appendf(text, "crc32 %08x\n", crc32.ChecksumIEEE(text))
}

// Load returns the id that was last saved, or "" if none was.
func (f File) Load() (string, error) {
	text, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	var id string
	found := File{Path: f.Path}
	_, err = fmt.Sscanf(string(text), format, &found.Run, &found.Component, &found.Task, &id)
	switch {
	case err != nil || !bytes.Equal(text, found.render(id)):
		return "", fmt.Errorf("checkpoint %s is damaged; delete it to emit the task's messages again from the first", f.Path)
	case found != f:
		return "", fmt.Errorf("checkpoint %s belongs to task %d of %q in run %q", f.Path, found.Task, found.Component, found.Run)
	}
	return id, nil
}

// Save replaces the file in one step.
func (f File) Save(id string) error {
	temporary, err := os.CreateTemp(filepath.Dir(f.Path), ".saving-*")
	if err != nil {
		return fmt.Errorf("cannot save checkpoint %s: %w", f.Path, err)
	}
	_, err = temporary.Write(f.render(id))
	if err == nil {
		err = temporary.Sync()
	}
	if closeErr := temporary.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temporary.Name(), f.Path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
		return fmt.Errorf("cannot save checkpoint %s: %w", f.Path, err)
	}
	return nil
}
