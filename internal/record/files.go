package record

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files are those of evidence in a run's traces, by name.
type Files map[string]File

// File tells one content from another.
type File struct {
	Size int64  `json:"size"`
	Sum  uint32 `json:"crc32c"`
}

// Survey reads the journals and the kept spans in traces.
func Survey(traces string) (Files, error) {
	entries, err := os.ReadDir(traces)
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, entry := range entries {
		name := entry.Name()
		if name != KeptName && (!strings.HasSuffix(name, ".otlp") || strings.HasSuffix(name, ".own.otlp")) {
			continue
		}
		if files[name], err = measure(filepath.Join(traces, name)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func measure(path string) (File, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return File{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	sum := crc32.New(castagnoli)
	size, err := io.Copy(sum, file)
	return File{size, sum.Sum32()}, errors.Join(err, file.Close())
}

// Check names the first way in which traces differs from the files.
func (f Files) Check(traces string) error {
	found, err := Survey(traces)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if file, here := found[name]; !here {
			return fmt.Errorf("%s is gone", name)
		} else if file != f[name] {
			return fmt.Errorf("%s has changed", name)
		}
		delete(found, name)
	}
	if len(found) > 0 {
		return fmt.Errorf("%s was added", slices.Min(slices.Collect(maps.Keys(found))))
	}
	return nil
}

// Replace leaves at path either the old file or all of the new one, even if the power fails.
func Replace(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	draft := filepath.Join(folder, "."+filepath.Base(path)+".new")
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	if err = cmp.Or(write(out), out.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error says more
		return err
	}
	dir, err := os.Open(folder)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
