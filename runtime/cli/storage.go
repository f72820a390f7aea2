package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/tracing"
)

var sizeUnits = map[string]int64{
	"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
}

func (c *command) addStorageFlags() {
	c.StringVar(&c.compress, "compress", "none", "`how` the journals are compressed: zstd or none")
	c.StringVar(&c.rotate, "rotate", "", "go on in a new file when a journal reaches this `SIZE`, such as 100MB")
}

// storage returns what --compress and --rotate ask for.
func (c *command) storage() (s tracing.Storage, err error) {
	if c.compress != "none" {
		s.Compress = c.compress
	}
	if err := s.Check(); err != nil {
		return s, fmt.Errorf("--compress: %w", err)
	}
	if c.rotate != "" {
		if s.RotateBytes, err = parseSize(c.rotate); err != nil {
			return s, fmt.Errorf("--rotate %q: %w", c.rotate, err)
		}
	}
	if c.recorder == engine.RecordNothing && s != (tracing.Storage{}) {
		return s, errors.New("--recorder none leaves no journal for --compress or --rotate")
	}
	return s, nil
}

// parseSize demands a unit, since a bare 100 is megabytes to the Collector and bytes to others.
func parseSize(text string) (int64, error) {
	unitName := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseInt(strings.TrimSuffix(text, unitName), 10, 64)
	unit, known := sizeUnits[strings.ToLower(unitName)]
	switch {
	case !known || errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("want a whole number and a unit, such as 100MB; the units are B, KB, MB, GB, KiB, MiB and GiB")
	case err != nil || count > math.MaxInt64/unit:
		return 0, errors.New("the size is too large")
	case count == 0:
		return 0, errors.New("the size must be above 0; leave the flag out for no limit")
	}
	return count * unit, nil
}
