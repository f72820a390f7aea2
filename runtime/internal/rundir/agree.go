package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Agree returns the first value that was proposed under a name for the component that
// begins with this task, or "". An empty proposal only looks.
func (d Dir) Agree(task int, name, proposal string) (string, error) {
	if err := CheckName("a value's name", name); err != nil {
		return "", err
	}
	path := filepath.Join(d.State(), fmt.Sprintf("task-%d.%s.agreed", task, name))
	if proposal != "" {
		if err := createWhole(path, proposal); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("cannot save %s: %w", path, err)
		}
	}
	value, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(value), err
}

// createWhole links a finished file into place, so that one writer wins and no reader sees a part.
func createWhole(path, text string) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".saving-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = temporary.WriteString(text)
	if err = errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Link(temporary.Name(), path)
}

// AddMember notes that a process writes into this folder.
func (d Dir) AddMember(process string) error {
	return os.WriteFile(filepath.Join(d.State(), process+".member"), nil, 0o600)
}

// HasMember reports whether it did.
func (d Dir) HasMember(process string) bool {
	_, err := os.Stat(filepath.Join(d.State(), process+".member"))
	return err == nil
}
