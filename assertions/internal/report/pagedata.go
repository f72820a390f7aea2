package report

import (
	"io"

	"github.com/stormproof/stormproof/assertions/internal/report/view"
)

// PageData writes what a live page draws: a result, and the server's own part.
func PageData(w io.Writer, r *Result, live any) error {
	runs, err := r.views()
	if err != nil {
		return err
	}
	data, err := view.Data(r, runs, live)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}
