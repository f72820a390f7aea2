package core

import (
	"context"
	"errors"

	"github.com/stormproof/stormproof/runtime/internal/layout"
)

// Package runtime explains these.
var (
	ErrExhausted = errors.New("the spout has no more tuples")
	ErrStopped   = errors.New("the task has stopped taking tuples")
)

// Code is one spout or bolt. Next or Execute is set, and the rest may be nil.
type Code struct {
	Open      func(*Task) error
	Next      func(context.Context, *SpoutCollector) error
	Ack, Fail func(id string)
	Commit    func(context.Context, []Position) error
	Execute   func(*Tuple, *Collector) error
	Close     func() error
}

// Plan is a checked topology with its code.
type Plan struct {
	layout *layout.Layout
	makers map[string]func() Code
}

// NewPlan joins a layout to a maker of code for each of its components.
func NewPlan(l *layout.Layout, makers map[string]func() Code) *Plan {
	return &Plan{layout: l, makers: makers}
}

// Layout returns the plan's tasks and streams.
func (p *Plan) Layout() *layout.Layout { return p.layout }
