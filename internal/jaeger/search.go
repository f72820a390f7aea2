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
)

const firstPageSize = 1000

type attribute struct{ key, value string }

// query asks for the traces in which a service has a span with this attribute, or
// any span if its key is empty.
type query struct {
	service string
	attribute
}

// period is in microseconds, and includes both ends. Stores compare nanoseconds,
// so two periods leave no gap only if they share an end.
type period struct{ from, to int64 }

type visitor func(*trace) error

type searcher struct {
	*client
	pageSize int
	periods  []period
}

// searchAll visits each trace that matches, at least once. A full page may have
// been cut, so its period is split until no page is full.
func (s *searcher) searchAll(ctx context.Context, q query, visit visitor) error {
	pending := slices.Clone(s.periods)
	for len(pending) > 0 {
		p := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		traces, err := s.visitPage(ctx, q, p, s.pageSize, visit)
		// The memory store refuses a limit above its max_traces.
		for refusesLimit(err) && s.pageSize > 1 {
			s.pageSize /= 2
			traces, err = s.visitPage(ctx, q, p, s.pageSize, visit)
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
		switch traces, err := s.visitPage(ctx, q, p, limit, visit); {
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

func (s *searcher) visitPage(ctx context.Context, q query, p period, limit int, visit visitor) ([]*trace, error) {
	traces, err := s.page(ctx, q, p, limit)
	for i := 0; err == nil && i < len(traces); i++ {
		err = visit(traces[i])
	}
	return traces, err
}

// page is one search. Jaeger 2.12 knows each parameter only by a name that later
// versions deprecate, so both names are sent.
func (s *searcher) page(ctx context.Context, q query, p period, limit int) ([]*trace, error) {
	parameters := url.Values{}
	set := func(name, oldName, value string) {
		parameters.Set("query."+name, value)
		parameters.Set("query."+oldName, value)
	}
	set("serviceName", "service_name", q.service)
	set("startTimeMin", "start_time_min", time.UnixMicro(p.from).UTC().Format(time.RFC3339Nano))
	set("startTimeMax", "start_time_max", time.UnixMicro(p.to).UTC().Format(time.RFC3339Nano))
	set("searchDepth", "num_traces", strconv.Itoa(limit))
	set("rawTraces", "raw_traces", "true") // or the skew adjuster may move spans
	if q.key != "" {
		attributes, _ := json.Marshal(map[string]string{q.key: q.value}) // strings cannot fail
		parameters.Set("query.attributes", string(attributes))
	}
	answer, err := s.get(ctx, "/api/v3/traces", parameters, "result")
	if refusal, _ := errors.AsType[statusError](err); refusal.code == http.StatusNotFound && refusal.message != "" {
		return nil, nil // "No traces found"
	}
	return tracesOf(answer), err
}

// splitPoint picks a time within p. A page holds the newest traces, so after a
// time early in the page there is likely just under a page.
func splitPoint(traces []*trace, service string, p period) (at int64, ok bool) {
	var starts []int64
	for _, t := range traces {
		if start, ok := t.startWithin(service, p); ok {
			starts = append(starts, start)
		}
	}
	if len(starts) == 0 {
		return 0, false
	}
	slices.Sort(starts)
	return min(max(starts[len(starts)/4], p.from+1), p.to-1), true
}
