// Package pagefile saves an HTML page without overwriting anything else.
package pagefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Check says why a page cannot be saved at path. It replaces an earlier page
// and nothing else, since `--html *.otlp` is an easy slip.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		_, err = os.Stat(filepath.Dir(path))
	case err != nil:
	case info.IsDir():
		err = errors.New("it is a folder")
	case info.Mode().IsRegular() && info.Size() > 0 && !isHTML(path):
		err = errors.New("it exists and is no HTML page, so it is not overwritten")
	}
	return aboutPage(path, err)
}

func isHTML(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, 64)) // what cannot be read is no page
	head = bytes.ToLower(bytes.TrimSpace(head))
	return bytes.HasPrefix(head, []byte("<!doctype html")) || bytes.HasPrefix(head, []byte("<html"))
}

// Save writes a page to path.
func Save(path string, write func(io.Writer) error) error {
	if err := Check(path); err != nil {
		return err
	}
	var page bytes.Buffer
	if err := write(&page); err != nil {
		return aboutPage(path, err)
	}
	return aboutPage(path, os.WriteFile(path, page.Bytes(), 0o666))
}

func aboutPage(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write the page to %s: %w", path, err)
	}
	return nil
}
