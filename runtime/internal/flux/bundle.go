package flux

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
)

const (
	// resources is the folder in which Storm's jars hold scripts.
	resources    = "resources"
	mostIncludes = 100
)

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
	s := &substitution{Filter: filter, lists: map[string][]string{}}
	text, err := s.apply(path, source)
	if err != nil {
		return nil, err
	}
	document, err := setting.Parse(path, text)
	if err != nil || !Recognize(document.Root()) {
		return nil, err
	}
	folder := filepath.Dir(path)
	b := &Bundle{Options: options, Main: File{Path: path, Text: text}, CommandFolder: commandFolder(folder)}
	for i, at := range document.Root().At("includes").List() {
		if i == mostIncludes {
			at.Refuse("this is one too many; the limit is %d includes", mostIncludes)
		}
		at.AllowOnly("key", "file", "resource", "override")
		include := File{Path: locate(at, folder), Override: at.At("override").Bool(false)}
		source, err := setting.Read(include.Path, "Flux file")
		if err != nil && at.At("resource").Bool(false) {
			at.At("file").Refuse("%v; a resource may be inside a jar, so unzip it to there", err)
		} else if err != nil {
			at.At("file").Refuse("%v", err)
		}
		if at.Failed() {
			return nil, at.Err()
		}
		if include.Text, err = s.apply(include.Path, source); err != nil {
			return nil, err
		}
		b.Includes = append(b.Includes, include)
	}
	b.Notes = s.notes
	return b, document.Err()
}

// commandFolder finds what would be resources/ in the topology's jar, where Storm runs
// children. Storm's Maven projects keep it under multilang/, beside the pom.xml.
func commandFolder(folder string) string {
	if beside := filepath.Join(folder, resources); exists(beside + "/") {
		return beside
	}
	// The file may be as deep as src/main/resources.
	for _, up := range []string{".", "..", "../..", "../../.."} {
		if project := filepath.Join(folder, up); exists(filepath.Join(project, "pom.xml")) {
			if scripts := filepath.Join(project, "multilang", resources); exists(scripts + "/") {
				return scripts
			}
			break
		}
	}
	return folder
}

// classPathRoot returns the folder above that Maven would make the jar's root, if there is one.
func classPathRoot(folder string) string {
	for above, _ := filepath.Abs(folder); above != filepath.Dir(above); above = filepath.Dir(above) {
		if filepath.Base(above) == resources {
			return above
		}
	}
	return folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// locate returns the first place that has an included file, or else the likeliest.
func locate(include setting.Value, folder string) string {
	name := required(include, "file")
	places := []string{filepath.Join(folder, name), name} // Storm looks only in the second
	if include.At("resource").Bool(false) {
		places = []string{places[0], filepath.Join(folder, resources, name), filepath.Join(classPathRoot(folder), name)}
	} else if filepath.IsAbs(name) {
		return name
	}
	return places[max(0, slices.IndexFunc(places, exists))]
}
