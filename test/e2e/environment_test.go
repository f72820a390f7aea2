package e2e

import (
	"slices"
	"testing"

	"github.com/stormproof/stormproof/internal/export"
)

func TestEnvironmentAddsResourceAttributesAndCutsNothing(t *testing.T) {
	t.Parallel()
	for _, recorder := range []string{"journal", "sdk"} {
		t.Run(recorder, func(t *testing.T) {
			s := newSandbox(t)
			// With replays, so that there are links to lose.
			file := s.variant("topology.yaml", "{val: 10}", "{val: 10}, fail_every: 30")
			s.worker("up", file, "--recorder", recorder, "--out", "plain").exits(0)
			s.env = append(s.env,
				"OTEL_RESOURCE_ATTRIBUTES=team=stream%20lab", "OTEL_TRACES_SAMPLER=always_off",
				"OTEL_ATTRIBUTE_COUNT_LIMIT=1", "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=1", "OTEL_SPAN_LINK_COUNT_LIMIT=0",
				"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT=2", "OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT=2", "OTEL_BSP_MAX_QUEUE_SIZE=1")
			s.worker("up", file, "--recorder", recorder, "--out", out).exits(0).says("PASS")

			want := s.tally("plain")
			want.ofTeam = want.spans
			if got := s.tally(out); got != want || got.links == 0 {
				t.Errorf("got %+v, want %+v, with links", got, want)
			}
		})
	}
}

type tally struct{ spans, attributes, links, ofTeam int }

func (s *sandbox) tally(folder string) (sum tally) {
	s.Helper()
	isTeam := func(a export.Attribute) bool { return string(a.Key) == "team" && string(a.Text) == "stream lab" }
	isCommit := func(a export.Attribute) bool { return string(a.Key) == "tuple.op" && string(a.Text) == "commit" }
	_, err := export.Read([]string{s.path(folder)}, nil, func(span *export.Span) {
		if slices.ContainsFunc(span.Attributes, isCommit) {
			return // how many there are depends on the time
		}
		sum.spans++
		sum.attributes += len(span.Attributes)
		sum.links += len(span.Links)
		if slices.ContainsFunc(span.Resource.Attributes, isTeam) {
			sum.ofTeam++
		}
	})
	s.must(err)
	return sum
}
