package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/reaper"
)

// shipLast returns what finishes the shipping, once the verdict is out. From now on
// a first Ctrl-C ends only the shipping, so the verdict and its status stand.
func shipLast(to *ship.Endpoint, shipments []*reaper.Shipment) (finish func()) {
	if len(shipments) == 0 {
		return func() {}
	}
	interrupted, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	context.AfterFunc(interrupted, func() {
		stop()
		to.Abandon()
	})
	return func() { tellUnshipped(reaper.CloseShipments(shipments, engine.ShipPatience)) }
}

// abandonWhenOverdue lets a signal end a worker's wait for the endpoint, once that is shown.
func abandonWhenOverdue(to *ship.Endpoint) {
	if to == nil {
		return
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		for range signals {
			if to.Overdue() {
				to.Abandon()
			}
		}
	}()
}

func tellUnshipped(err error) {
	if lines, ok := errors.AsType[joined](err); ok {
		for _, line := range lines.Unwrap() {
			fmt.Fprintln(os.Stderr, printable.Line(line.Error()))
		}
	}
}

type joined interface {
	error
	Unwrap() []error
}
