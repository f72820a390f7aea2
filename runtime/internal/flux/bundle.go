package flux

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
)

// resources is the folder in which Storm's jars hold scripts.
const resources = "resources"

// Bundle is all that a Flux topology depends on, so any process that is handed
// it builds the same one.
type Bundle struct {
	Options
	Main     File
	Includes []File
	// CommandFolder is where shell components run.
	CommandFolder string
	Notes         []string
}

// File is a Flux file after substitution.
type File struct {
	Path     string
	Text     []byte
	Override bool
}

// Gather reads what the file at path includes. It returns nil if source is not Flux.
func Gather(path string, source []byte, filter Filter, options Options) (*Bundle, error) {
	text, notes, err := filter.apply(path, source)
	if err != nil {
		return nil, err
	}
	document, err := setting.Parse(path, text)
	if err != nil || !Recognize(document.Root()) {
		return nil, err
	}
	folder := filepath.Dir(path)
	b := &Bundle{Options: options, Main: File{Path: path, Text: text}, CommandFolder: folder, Notes: notes}
	if info, err := os.Stat(filepath.Join(folder, resources)); err == nil && info.IsDir() {
		b.CommandFolder = filepath.Join(folder, resources)
	}
	for _, at := range document.Root().At("includes").List() {
		at.AllowOnly("key", "file", "resource", "override")
		include := File{Path: locate(at, folder), Override: at.At("override").Bool(false)}
		source, err := setting.Read(include.Path, "Flux file")
		if err != nil {
			at.At("file").Refuse("%v", err)
		}
		if include.Text, notes, err = filter.apply(include.Path, source); err != nil {
			return nil, err
		}
		b.Includes, b.Notes = append(b.Includes, include), append(b.Notes, notes...)
	}
	return b, document.Err()
}

// locate returns the first place that has an included file, or else the likeliest.
func locate(include setting.Value, folder string) string {
	name := required(include, "file")
	places := []string{filepath.Join(folder, name), name} // Storm looks only in the second
	if include.At("resource").Bool(false) {
		places[1] = filepath.Join(folder, resources, name)
	} else if filepath.IsAbs(name) {
		return name
	}
	return places[max(0, slices.IndexFunc(places, func(place string) bool {
		_, err := os.Stat(place)
		return err == nil
	}))]
}
