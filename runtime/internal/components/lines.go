package components

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/stormproof/stormproof/runtime"
)

// lines emits each line of a file. Every task reads the file and keeps its own share.
type lines struct {
	source
	path string
	file *lineFile
}

func configureLines(c Config, spec *runtime.SpoutSpec) {
	option := c.With.At("path")
	model := lines{source: configureSource(c, spec), path: option.Text("")}
	if !filepath.IsAbs(model.path) {
		model.path = filepath.Join(c.Folder, model.path)
	}
	if !option.Given() {
		c.With.Refuse(`lines needs the option "path"`)
	} else if err := checkLineFile(model.path); err != nil {
		option.Refuse("%v", err)
	}
	spec.New = func() runtime.Spout { return new(model) }
}

func (l *lines) Open(task *runtime.Task) (err error) {
	if err := l.source.Open(task); err != nil {
		return err
	}
	if l.file, err = openLineFile(l.path); err != nil {
		return err
	}
	if _, err = l.file.line(l.resumed); errors.Is(err, io.EOF) {
		err = fmt.Errorf("the checkpoint is line %d, but %q is shorter", l.resumed, l.path)
	}
	if err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

func (l *lines) Next(ctx context.Context, out *runtime.SpoutCollector) error {
	line, err := l.file.line(l.next)
	if errors.Is(err, io.EOF) {
		return runtime.ErrExhausted
	} else if err != nil {
		return err
	}
	return l.emitNext(ctx, out, line)
}

func (l *lines) Close() error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
