package setting

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Read returns a file's bytes. kind, such as "topology file", is for its errors.
func Read(path, kind string) ([]byte, error) { return ReadUpTo(path, kind, LargestFile) }

// ReadUpTo is Read with another limit, in bytes.
func ReadUpTo(path, kind string, limit int) ([]byte, error) {
	source, err := read(path, kind, limit)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read the %s: %w", kind, pathError.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Printable(path), err)
	}
	return source, nil
}

func read(path, kind string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("this is a folder; name a %s", kind)
	}
	source, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(source) > limit {
		return nil, fmt.Errorf("over %d MiB is too large for a %s", limit>>20, kind)
	}
	return source, err
}
