package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/topofile"
)

// verdictFlags say whether and how a run is judged.
type verdictFlags struct {
	c        *command
	brief    brief
	expect   []string
	noVerify bool
}

func addVerdictFlags(c *command) *verdictFlags {
	v := &verdictFlags{c: c}
	c.BoolVar(&v.brief.Strict, "strict", false, "fail on any warning, but for the crashes and drops of injected faults")
	c.StringSliceVar(&v.brief.Deny, "deny", nil, "fail on the warning `ID` (repeatable)")
	c.StringSliceVar(&v.brief.Allow, "allow", nil, "only warn of the rule `ID`, or spare that warning from --strict (repeatable)")
	c.StringArrayVar(&v.expect, "expect", nil, "also judge the expectations in `FILE` (repeatable)")
	c.BoolVar(&v.noVerify, "no-verify", false, "run without verifying")
	return v
}

func (v *verdictFlags) wanted() bool { return !v.noVerify && v.c.recorder != engine.RecordNothing }

// check finds the flags' mistakes before a run is spent on them.
func (v *verdictFlags) check() error {
	for _, name := range []string{"strict", "deny", "allow", "expect", "keep", "serve", "fail-fast"} {
		if v.c.Changed(name) && !v.wanted() && v.c.Lookup(name).Value.String() != "false" {
			return fmt.Errorf("--%s needs a verdict, and --no-verify or --recorder none gives none", name)
		}
	}
	if slices.Contains(v.expect, "") {
		return errors.New("--expect must not be empty")
	}
	return v.brief.options().Check()
}

// join adds what the topology file asks of the verdict to what the flags do.
func (v *verdictFlags) join(file *topofile.File) error {
	v.brief.Topology, v.brief.OwnExpectations = source{v.c.Arg(0), file.Source}, len(file.Expect.Claims()) > 0
	for _, path := range v.expect {
		text, err := setting.Read(path, "file of expectations")
		if err == nil {
			err = file.AddExpectations(path, text)
		}
		if err != nil {
			return err
		}
		v.brief.Expect = append(v.brief.Expect, source{path, text})
	}
	for _, id := range file.Allow {
		if !slices.Contains(v.brief.Deny, id) {
			v.brief.Allow = append(v.brief.Allow, id)
		}
	}
	return nil
}
