// Package rig lets a test reach the recorder of a client that the user's own code makes.
package rig

import "github.com/twmb/franz-go/pkg/kgo"

// Option is an option like any other to franz-go. Package franz also calls its functions.
type Option struct {
	kgo.Opt
	// Opened is given the means to end a new client's journal as a crash would.
	Opened func(crash func() error)
	// Finished is called after records are recorded as done or rejected.
	Finished func(count int)
}

// Find returns the last Option among opts, or one that does nothing.
func Find(opts []kgo.Opt) Option {
	found := Option{Opened: func(func() error) {}, Finished: func(int) {}}
	for _, opt := range opts {
		if option, ok := opt.(Option); ok {
			found = option
		}
	}
	return found
}
