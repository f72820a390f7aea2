package main

import (
	"strings"
	"testing"
)

func TestRules(t *testing.T) {
	for args, c := range map[string]struct {
		status int
		want   string
	}{
		"rules":             {0, "moved-state"},
		"rules sound-ack":   {0, "zero ackers"},
		"rules unanswered":  {0, "--deny unanswered"},
		"rules sound_ack":   {exitNotJudged, `"sound-ack"?`},
		"rules order order": {exitNotJudged, "at most one"},
	} {
		var out strings.Builder
		if status := run(strings.Fields(args), nil, &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("verify %s: got %d and\n%s", args, status, &out)
		}
	}
}
