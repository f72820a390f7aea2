package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/console"
	"github.com/stormproof/stormproof/internal/memory"
	"github.com/stormproof/stormproof/internal/pagefile"
	"github.com/stormproof/stormproof/internal/printable"
	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// verdictFlags say whether and how a run is judged.
type verdictFlags struct {
	c        *command
	options  assertions.Options
	expect   []string
	noVerify bool
}

func addVerdictFlags(c *command) *verdictFlags {
	v := &verdictFlags{c: c, options: assertions.Options{ExcuseFaults: true}}
	c.BoolVar(&v.options.Strict, "strict", false, "fail on any warning, but for the crashes and drops of injected faults")
	c.StringSliceVar(&v.options.Deny, "deny", nil, "fail on the warning `ID` (repeatable)")
	c.StringSliceVar(&v.options.Allow, "allow", nil, "only warn of the rule `ID`, or spare that warning from --strict (repeatable)")
	c.StringArrayVar(&v.expect, "expect", nil, "also judge the expectations in `FILE` (repeatable)")
	c.BoolVar(&v.noVerify, "no-verify", false, "run without verifying")
	return v
}

func (v *verdictFlags) wanted() bool { return !v.noVerify && v.c.recorder != engine.RecordNothing }

// check finds the flags' mistakes before a run is spent on them.
func (v *verdictFlags) check() error {
	for _, name := range []string{"strict", "deny", "allow", "expect"} {
		if v.c.Changed(name) && !v.wanted() && (name != "strict" || v.options.Strict) {
			return fmt.Errorf("--%s needs a verdict, and --no-verify or --recorder none gives none", name)
		}
	}
	if slices.Contains(v.expect, "") {
		return errors.New("--expect must not be empty")
	}
	return v.options.Check()
}

// join adds what the topology file asks of the verdict to what the flags do.
func (v *verdictFlags) join(file *topofile.File) error {
	for _, path := range v.expect {
		source, err := setting.Read(path, "file of expectations")
		if err == nil {
			err = file.AddExpectations(path, source)
		}
		if err != nil {
			return err
		}
	}
	for _, id := range file.Allow {
		if !slices.Contains(v.options.Deny, id) {
			v.options.Allow = append(v.options.Allow, id)
		}
	}
	v.options.Expect = (*assertions.Expectations)(file.Expect)
	return nil
}

func (v *verdictFlags) verify(dir rundir.Dir) (status int, err error) {
	memory.KeepPeakLow()
	var clearBar func()
	v.options.Progress, clearBar = console.Progress(os.Stderr, []string{dir.Traces()})
	result, err := assertions.Verify([]string{dir.Traces()}, v.options)
	if clearBar(); err != nil {
		return 0, err
	}
	if err := pagefile.Save(dir.Report(), result.WriteHTML); err != nil {
		complain(err) // the verdict stands without it
	} else {
		fmt.Fprintln(os.Stderr, printable.Line("The report is "+dir.Report()))
	}
	fmt.Fprintln(os.Stderr)
	write := (*assertions.Result).WriteText
	if console.TakesColour(os.Stdout) {
		write = (*assertions.Result).WriteColouredText
	}
	return result.Verdict.ExitCode(), write(result, os.Stdout)
}
