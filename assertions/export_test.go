package assertions

import "time"

// InWindows returns the options with windows of so many spans. Whatever else is bounded has room for remembered things.
func InWindows(opts Options, window, grace, remembered int, patience time.Duration) Options {
	opts.bounds = &bounds{
		window: window, overflow: max(remembered, 50), grace: grace, shown: grace, patience: patience,
		recall: remembered, messages: remembered, keys: remembered, ranges: remembered,
	}
	return opts
}
