package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

//go:embed assets
var assets embed.FS

const (
	// treeRoom is the bytes that the trees of all runs may take.
	treeRoom = 1_600_000
	// leastTreeRoom is what they keep however large the rest is.
	leastTreeRoom = 200_000
)

// pageData is what the page's script draws.
type pageData struct {
	Result json.RawMessage `json:"result"`
	Runs   []runData       `json:"runs"`
	Live   any             `json:"live,omitempty"`
}

type runData struct {
	Topology *topology `json:"topology"`
	Timeline *timeline `json:"timeline"`
	*gallery
}

// WritePage writes a page that needs no other file. It shows the JSON of result,
// whose runs must be those given, in their order.
func WritePage(w io.Writer, result any, runs []Run) error {
	data, err := Data(result, runs, nil)
	if err == nil {
		_, err = writePage(w, data, "")
	}
	return err
}

// WriteLivePage writes a page that begins with some [Data], and fetches more from
// page.json beside it. It returns the page's Content-Security-Policy.
func WriteLivePage(w io.Writer, data []byte) (policy string, err error) {
	return writePage(w, data, "; connect-src 'self'")
}

// Data returns what a page draws. live is nil for a page in a file.
func Data(result any, runs []Run, live any) ([]byte, error) {
	judged, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	data := pageData{Result: judged, Runs: []runData{}, Live: live}
	room := max(treeRoom-len(judged), leastTreeRoom)
	for _, run := range runs {
		f := newForest(run.Graph)
		drawn := runData{newTopology(run.Graph, run.Past), newTimeline(f, run.Past), newGallery(f, run, room/len(runs))}
		drawn.forest, drawn.shown = nil, nil // one run's are enough to hold at a time
		data.Runs = append(data.Runs, drawn)
	}
	// Marshal escapes <, >, & and the line separators, so no text can end the script element.
	return json.Marshal(data)
}

func writePage(w io.Writer, data []byte, morePolicy string) (policy string, err error) {
	style, script := bundle("*.css"), `"use strict";`+"\n"+bundle("*.js")+"start();\n"
	policy = fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s%s", hashSource(style), hashSource(script), morePolicy)
	_, err = strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data)).WriteString(w, bundle("page.html"))
	return policy, err
}

// bundle joins the assets that match a pattern. A browser hashes text with its
// line ends normalised, so those of a Windows checkout are too.
func bundle(pattern string) string {
	var joined strings.Builder
	names, _ := fs.Glob(assets, "assets/"+pattern) // the patterns are sound
	for _, name := range names {
		text, _ := assets.ReadFile(name) // it was just listed
		joined.Write(text)
	}
	return strings.ReplaceAll(joined.String(), "\r\n", "\n")
}

// hashSource lets a Content-Security-Policy allow exactly this text.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
