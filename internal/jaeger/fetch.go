// Package jaeger fetches whole runs from Jaeger's v3 query API, whose search takes
// one service at a time and cuts its results without a sign.
package jaeger

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/internal/contract"
	"github.com/stormproof/stormproof/internal/plain"
)

// DefaultLookback is far longer than stores keep traces, since an export that was pushed keeps its times.
const DefaultLookback = 730 * 24 * time.Hour

// longestSearch bounds one request's period: Elasticsearch names an index for each of its days.
const longestSearch = 60 * 24 * time.Hour

// clockSkew is how far the recording clocks may be ahead of this one.
const clockSkew = 24 * time.Hour

// signs are what a run may have left: a full store drops its starts first.
var signs = []attribute{
	{contract.AttrSeq, "1"}, {contract.AttrOp, contract.OpStart}, {contract.AttrOp, contract.OpStop}, {contract.AttrOp, contract.OpEmit},
}

// Fetch writes every trace of a run that is no older than lookback to w, once, as a
// stream that export.Read takes. If run is empty, it does so for every run.
func Fetch(ctx context.Context, baseURL, run string, lookback time.Duration, w io.Writer) error {
	c, err := newClient(baseURL)
	if err != nil {
		return err
	}
	defer c.http.CloseIdleConnections()
	now := time.Now()
	f := fetcher{
		searcher: searcher{client: c, pageSize: firstPageSize, periods: periodsBetween(now.Add(-lookback), now.Add(clockSkew))},
		run:      run, w: w, written: map[string]bool{}, runs: map[string]bool{},
	}
	if f.services, err = c.services(ctx); err != nil {
		return err
	}
	if err := f.fetch(ctx); err != nil || len(f.written) > 0 {
		return err
	}
	within := fmt.Sprintf("in the last %s (--lookback)", days(lookback))
	if len(f.runs) == 0 {
		return fmt.Errorf("%s holds no run %s: no span has the attribute %s", c, within, contract.AttrRun)
	}
	return fmt.Errorf("%s has no run %q %s; it has %s", c, run, within, listRuns(slices.Sorted(maps.Keys(f.runs))))
}

// periodsBetween returns the oldest first.
func periodsBetween(from, to time.Time) (periods []period) {
	for at := max(from.UnixMicro(), 0); at < to.UnixMicro(); at += longestSearch.Microseconds() {
		periods = append(periods, period{at, min(at+longestSearch.Microseconds(), to.UnixMicro())})
	}
	return periods
}

func days(d time.Duration) string {
	if day := 24 * time.Hour; d%day == 0 {
		return plain.Count(int(d/day), "day")
	}
	return d.String()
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
	run      string
	w        io.Writer
	// written holds trace ids, since a trace is found under each service and period that it touches.
	written map[string]bool
	runs    map[string]bool // all that were met
	line    []byte
}

func (f *fetcher) fetch(ctx context.Context) error {
	filters, err := f.filtersByAttribute(ctx)
	if err != nil {
		return err
	}
	if !filters {
		return f.search(ctx, attribute{})
	}
	if f.run != "" {
		if err := f.search(ctx, attribute{contract.AttrRun, f.run}); err != nil || len(f.written) > 0 {
			return err
		}
	}
	if err := f.search(ctx, signs...); err != nil || f.run != "" {
		return err
	}
	for _, run := range slices.Sorted(maps.Keys(f.runs)) {
		if err := f.search(ctx, attribute{contract.AttrRun, run}); err != nil {
			return err
		}
	}
	return nil
}

// filtersByAttribute asks for what no span has. A Jaeger that ignores attributes,
// as 2.12 does, finds something, and is then read in one pass.
func (f *fetcher) filtersByAttribute(ctx context.Context) (bool, error) {
	for _, p := range slices.Backward(f.periods) {
		for _, service := range f.services {
			traces, err := f.page(ctx, query{service, attribute{contract.AttrOp, "none"}}, p, 1)
			if err != nil || len(traces) > 0 {
				return false, err
			}
		}
	}
	return true, nil
}

func (f *fetcher) search(ctx context.Context, attributes ...attribute) error {
	for _, a := range attributes {
		for _, service := range f.services {
			if err := f.searchAll(ctx, query{service, a}, f.visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fetcher) visit(t *trace) error {
	if f.written[t.id] || !f.wants(t) {
		return nil
	}
	f.written[t.id] = true
	f.line = append(f.line[:0], `{"result":{"resourceSpans":[`...)
	for _, resource := range t.resources {
		f.line = append(resource.MarshalTo(f.line), ',')
	}
	f.line = append(f.line[:len(f.line)-1], "]}}\n"...)
	_, err := f.w.Write(f.line)
	return err
}

// wants notes the trace's runs. Spans that have lost their run's id are judged too.
func (f *fetcher) wants(t *trace) (wanted bool) {
	for _, resource := range t.resources {
		if run, ok := textOf(resource.Get("resource"), contract.AttrRun); ok {
			f.runs[run] = true
			wanted = wanted || f.run == "" || f.run == run
			continue
		}
		for span := range spansOf(resource) {
			_, isOurs := textOf(span, contract.AttrOp)
			wanted = wanted || isOurs && f.run == ""
		}
	}
	return wanted
}
