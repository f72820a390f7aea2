package assertions

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/stormproof/stormproof/assertions/internal/rules"
)

// Options change how runs are judged. The zero Options are the defaults.
type Options struct {
	// Strict makes every warning fail the run, except those in Allow.
	Strict bool
	// ExcuseFaults keeps Strict from counting the crashes and drops that injected faults caused.
	ExcuseFaults bool
	// Deny lists warnings that fail the run.
	Deny []string
	// Allow lists rules that only warn, and warnings that Strict spares.
	Allow []string
	// Crashed lists worker names or process ids. It vouches that such a
	// process, if it has no stop, crashed and wrote no more than is here.
	Crashed []string
	// MaxSkew vouches for how far clocks differ in an engine that lacks receipts.
	// It excuses no ack that the spans prove to be late.
	MaxSkew time.Duration
	// Expect, if set, are further claims that each run must meet.
	Expect *Expectations
	// Whole holds every span until the end, in memory that grows with the run. So does Expect.
	Whole bool
	// Run, if set, is the id of the only run to judge.
	Run string
	// JaegerUI is the address of a Jaeger UI, to which findings then link.
	JaegerUI string
	// Stdin is what the path "-" reads. Nil is os.Stdin.
	Stdin io.Reader
	// Progress, if set, is now and then given the number of bytes read so far.
	Progress func(read int64)

	// bounds, if set, replace the usual ones.
	bounds *bounds
}

// Check says what is wrong with the options. Verify does too, but a run may be long in coming.
func (o Options) Check() error {
	if o.MaxSkew < 0 {
		return fmt.Errorf("--max-skew %v is negative", o.MaxSkew)
	}
	if ui, err := url.Parse(o.JaegerUI); o.JaegerUI != "" && (err != nil || ui.Host == "" || ui.Scheme != "http" && ui.Scheme != "https") {
		return fmt.Errorf("--jaeger-ui %q is no URL like http://127.0.0.1:16686", o.JaegerUI)
	}
	if slices.Contains(o.Crashed, "") {
		return errors.New("--crashed needs a worker name or a process id")
	}
	for _, id := range o.Deny {
		if slices.Contains(o.Allow, id) {
			return fmt.Errorf("%q is given to both --deny and --allow", id)
		}
	}
	return cmp.Or(checkIDs("--deny", o.Deny, "warnings", rules.Warnings), checkIDs("--allow", o.Allow, "rules", rules.Rules))
}

// checkIDs accepts any rule or warning, and lists the usual ones when it has no better hint.
func checkIDs(flag string, given []string, usualName string, usual []rules.Rule) error {
	known := rules.IDs(rules.Rules, rules.Warnings)
	for _, id := range given {
		if !slices.Contains(known, id) {
			hint := cmp.Or(didYouMean(id, known), fmt.Sprintf("; the %s are %s", usualName, strings.Join(rules.IDs(usual), ", ")))
			return fmt.Errorf("%s %q: no such rule or warning%s", flag, id, hint)
		}
	}
	return nil
}

func (o Options) allows(id string) bool { return slices.Contains(o.Allow, id) }

func (o Options) denies(id string) bool {
	return slices.Contains(o.Deny, id) || o.Strict && !o.allows(id)
}
