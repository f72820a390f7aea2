package jaeger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fastjson"
)

const firstPageSize = 1000

// query asks for the traces in which a service has a span with this tag.
type query struct{ service, tag, value string }

// period is in microseconds, and includes both ends. Stores compare nanoseconds,
// so two periods leave no gap only if they share an end.
type period struct{ from, to int64 }

type visitor func(trace *fastjson.Value) error

type searcher struct {
	*client
	pageSize int
}

// searchAll visits each trace that matches, at least once. A full page may have
// been cut, so its period is split until no page is full.
func (s *searcher) searchAll(ctx context.Context, q query, visit visitor) error {
	pending := []period{{0, time.Now().AddDate(1, 0, 0).UnixMicro()}}
	for len(pending) > 0 {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		traces, err := s.page(ctx, q, p, s.pageSize, visit)
		// The memory store refuses a limit above its max_traces.
		for refusesLimit(err) && s.pageSize > 1 {
			s.pageSize /= 2
			traces, err = s.page(ctx, q, p, s.pageSize, visit)
		}
		switch {
		case err != nil:
			return err
		case len(traces) < s.pageSize:
		case p.to-p.from <= 1:
			if err := s.searchInstant(ctx, q, p, visit); err != nil {
				return err
			}
		default:
			at, ok := splitPoint(traces, q.service, p)
			if !ok {
				return fmt.Errorf("%s cuts its results and ignores the time range, so a whole run cannot be fetched", s.client)
			}
			pending = append(pending, period{p.from, at}, period{at, p.to})
		}
	}
	return nil
}

// searchInstant raises the limit for a period that cannot be split, as far as
// Jaeger allows. The memory store holds no more traces than it allows.
func (s *searcher) searchInstant(ctx context.Context, q query, p period, visit visitor) error {
	for full, refused := s.pageSize, 0; full+1 != refused; {
		limit := 2 * full
		if refused > 0 {
			limit = (full + refused) / 2
		}
		switch traces, err := s.page(ctx, q, p, limit, visit); {
		case refusesLimit(err):
			refused = limit
		case err != nil, len(traces) < limit:
			return err
		default:
			full = limit
		}
	}
	return nil
}

func refusesLimit(err error) bool {
	answer, ok := errors.AsType[statusError](err)
	return ok && answer.aboutLimit()
}

// aboutLimit matches the memory store's "search depth must be … less than max traces".
func (e statusError) aboutLimit() bool {
	return (e.code == http.StatusInternalServerError || e.code == http.StatusBadRequest) && limitComplaint.MatchString(e.message)
}

// page visits one search's traces. They stay valid until the next request.
func (s *searcher) page(ctx context.Context, q query, p period, limit int, visit visitor) ([]*fastjson.Value, error) {
	tags, err := json.Marshal(map[string]string{q.tag: q.value})
	if err != nil {
		return nil, err
	}
	traces, err := s.get(ctx, "/api/traces", url.Values{
		"service": {q.service}, "tags": {string(tags)}, "limit": {strconv.Itoa(limit)},
		"start": {strconv.FormatInt(p.from, 10)}, "end": {strconv.FormatInt(p.to, 10)},
		"raw": {"true"}, // or the skew adjuster may move spans
	})
	for i := 0; err == nil && i < len(traces); i++ {
		err = visit(traces[i])
	}
	return traces, err
}

// splitPoint picks a time within p. A page holds the newest traces, so after a
// time early in the page there is likely just under a page.
func splitPoint(traces []*fastjson.Value, service string, p period) (at int64, ok bool) {
	var starts []int64
	for _, trace := range traces {
		for _, span := range trace.GetArray("spans") {
			start := span.GetInt64("startTime")
			name := trace.GetStringBytes("processes", string(span.GetStringBytes("processID")), "serviceName")
			if string(name) == service && p.from <= start && start <= p.to {
				starts = append(starts, start)
				break
			}
		}
	}
	if len(starts) == 0 {
		return 0, false
	}
	slices.Sort(starts)
	return min(max(starts[len(starts)/4], p.from+1), p.to-1), true
}
