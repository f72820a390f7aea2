// Package jaeger fetches whole runs from Jaeger's query service, whose search
// takes one service at a time and cuts its results without a sign.
package jaeger

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/stormproof/stormproof/internal/contract"
)

// Fetch writes every trace of a run to w, once, as a stream that export.Read
// takes. If run is empty, it does so for every run that Jaeger holds.
func Fetch(ctx context.Context, baseURL, run string, w io.Writer) error {
	c, err := newClient(baseURL)
	if err != nil {
		return err
	}
	defer c.http.CloseIdleConnections()
	f := fetcher{searcher: searcher{client: c, pageSize: firstPageSize}, w: w, written: map[string]bool{}}
	if f.services, err = c.services(ctx); err != nil {
		return err
	}
	if run != "" {
		if err := f.fetch(ctx, run); err != nil || len(f.written) > 0 {
			return err
		}
	}
	runs, err := f.runs(ctx, run == "")
	switch {
	case err != nil:
		return err
	case len(runs)+len(f.written) == 0:
		return fmt.Errorf("%s holds no run: none of its spans has the attribute %s", c, contract.AttrOp)
	case run != "":
		return fmt.Errorf("%s has no run %q; it has %s", c, run, listRuns(runs))
	}
	for _, run := range runs {
		if err := f.fetch(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func listRuns(runs []string) string {
	const most = 20
	var shown []string
	for _, run := range runs[:min(len(runs), most)] {
		shown = append(shown, fmt.Sprintf("%.100q", run))
	}
	if len(runs) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(runs)-most))
	}
	return strings.Join(shown, ", ")
}

type fetcher struct {
	searcher
	services []string
	w        io.Writer
	// written holds trace ids, since a trace is found under each service and period that it touches.
	written map[string]bool
	line    []byte
}

func (f *fetcher) fetch(ctx context.Context, run string) error {
	for _, service := range f.services {
		if err := f.searchAll(ctx, query{service, contract.AttrRun, run}, f.write); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetcher) write(trace *fastjson.Value) error {
	id := trace.GetStringBytes("traceID")
	if f.written[string(id)] {
		return nil
	}
	f.written[string(id)] = true
	f.line = append(trace.MarshalTo(append(f.line[:0], `{"data":[`...)), "]}\n"...)
	_, err := f.w.Write(f.line)
	return err
}

// runs finds every run that has a first span, a stop or an emit left: a full store drops the starts first.
// With keep it writes the traces that it meets, so that those which have lost their run's id are judged too.
func (f *fetcher) runs(ctx context.Context, keep bool) ([]string, error) {
	found := map[string]bool{}
	note := func(trace *fastjson.Value) error {
		trace.GetObject("processes").Visit(func(_ []byte, process *fastjson.Value) {
			for _, tag := range process.GetArray("tags") {
				if string(tag.GetStringBytes("key")) == contract.AttrRun {
					found[string(tag.GetStringBytes("value"))] = true
				}
			}
		})
		if keep {
			return f.write(trace)
		}
		return nil
	}
	for _, tag := range [][2]string{{contract.AttrSeq, "1"}, {contract.AttrOp, contract.OpStart}, {contract.AttrOp, contract.OpStop}, {contract.AttrOp, contract.OpEmit}} {
		for _, service := range f.services {
			if err := f.searchAll(ctx, query{service, tag[0], tag[1]}, note); err != nil {
				return nil, err
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}
