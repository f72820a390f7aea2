package ship

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// shortfall describes what the endpoint did not get, or returns nil.
func (s *Shipper) shortfall() error {
	unsent, readErr := s.cursor.skipRest()
	var reasons []string
	if s.firstNo != nil {
		reasons = append(reasons, fmt.Sprintf("it rejected %d (%s)", s.rejected, s.endpoint.quotable(s.firstNo)))
	}
	if unsent > 0 {
		reasons = append(reasons, s.endpoint.quotable(cmp.Or(s.obstacle, errors.New("it did not answer in time"))))
	}
	if readErr != nil {
		reasons = append(reasons, readErr.Error())
	}
	if len(reasons) == 0 {
		return nil
	}
	amount := fmt.Sprintf("%d spans were", s.rejected+unsent)
	switch {
	case readErr != nil:
		amount = "an unknown number of spans were"
	case s.rejected+unsent == 1:
		amount = "1 span was"
	}
	return fmt.Errorf("%s not shipped to %s: %s", amount, s.endpoint, strings.Join(reasons, "; "))
}

// quotable makes one short line of an error whose words may be the server's, and
// so may repeat a credential, with or without the "Bearer" before it.
func (e *Endpoint) quotable(err error) string {
	const longest = 300
	var secrets []string
	for value := range maps.Values(e.headers) {
		if words := strings.Fields(value); len(words) > 0 {
			secrets = append(secrets, value, words[len(words)-1])
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	text := err.Error()
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return fmt.Sprintf("%.*s", longest, strings.Join(strings.Fields(text), " "))
}
