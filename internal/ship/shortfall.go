package ship

import (
	"cmp"
	"fmt"
	"strings"
)

// shortfall describes what the endpoint did not get, or returns nil.
func (s *Shipper) shortfall() error {
	unsent := 0
	readErr := s.cursor.skipRest(func(request []byte) { unsent += spansIn(request) })
	var reasons []string
	if s.firstNo != nil {
		reasons = append(reasons, fmt.Sprintf("it rejected %d (%s)", s.rejected, s.endpoint.quotable(s.firstNo)))
	}
	if unsent > 0 && s.endpoint.life.Err() != nil {
		reasons = append(reasons, "shipping was interrupted")
	} else if unsent > 0 {
		reasons = append(reasons, s.endpoint.quotable(cmp.Or(s.sender.trouble(), errNoAnswer)))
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
