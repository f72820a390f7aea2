// Package jaeger fetches whole runs from Jaeger's query service.
package jaeger

import (
	"context"
	"errors"
	"io"
)

// Fetch writes a run to w as a stream that export.Read takes.
func Fetch(_ context.Context, _, _ string, _ io.Writer) error {
	return errors.ErrUnsupported
}
