package multilang

import (
	"errors"
	"sync"
)

// signsOfLife is how many syncs show that a child has outlived its exception.
// Libraries send one with the error itself.
const signsOfLife = 2

// complaint is a child's latest exception. Its span waits until it is known
// whether the child lives on, so that one exception is one error, with the right outcome.
type complaint struct {
	report func(error)

	mu        sync.Mutex
	exception string
	syncs     int // since then
	closed    bool
}

func (c *complaint) raise(exception string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outlive(); !c.closed {
		c.exception, c.syncs = exception, 0
	}
}

func (c *complaint) noteSync() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.syncs++; c.syncs == signsOfLife {
		c.outlive()
	}
}

func (c *complaint) outlive() {
	if c.exception != "" {
		c.report(errors.New(c.exception))
		c.exception = ""
	}
}

// close returns the exception that has no span yet, if any, and takes no more.
func (c *complaint) close() (exception string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	exception, c.exception, c.closed = c.exception, "", true
	return exception
}
