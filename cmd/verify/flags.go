package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/internal/jaeger"
	"github.com/stormproof/stormproof/internal/suggest"
)

var formats = map[string]func(*assertions.Result, io.Writer) error{
	"text":  (*assertions.Result).WriteText,
	"json":  (*assertions.Result).WriteJSON,
	"junit": (*assertions.Result).WriteJUnit,
}

// call is what the command line asks for.
type call struct {
	paths        []string
	format       string
	expect       []string
	html, jaeger string
	lookback     time.Duration
	version      bool
	options      assertions.Options
	live         liveCall
}

func (c *call) flags() *pflag.FlagSet {
	flags := newFlags()
	flags.StringVar(&c.format, "format", "text", "write the result as `text|json|junit`")
	flags.BoolVar(&c.options.Strict, "strict", false, "fail on any warning")
	flags.BoolVar(&c.options.ExcuseFaults, "excuse-faults", false, "spare from --strict the crashes and drops of injected faults, as worker up does")
	flags.StringSliceVar(&c.options.Deny, "deny", nil, "fail on the warning `ID` (repeatable)")
	flags.StringSliceVar(&c.options.Allow, "allow", nil, "only warn of the rule `ID`, or spare that warning from --strict (repeatable)")
	flags.StringArrayVar(&c.options.Crashed, "crashed", nil, "vouch that the worker or process `NAME` crashed (repeatable)")
	flags.BoolVar(&c.options.Whole, "whole", false, "hold the whole run in memory, for a pipe that windows leave undecided")
	flags.DurationVar(&c.options.MaxSkew, "max-skew", 0, "vouch that clocks differ by up to `D`, in an engine without receipts")
	flags.StringArrayVar(&c.expect, "expect", nil, "also judge the expectations in `FILE` (repeatable)")
	flags.StringVar(&c.html, "html", "", "also write a report page to `FILE`")
	flags.StringVar(&c.jaeger, "jaeger", "", "fetch the spans from the Jaeger at `URL`")
	flags.DurationVar(&c.lookback, "lookback", jaeger.DefaultLookback, "fetch from Jaeger the spans of the last `D`")
	flags.StringVar(&c.options.Run, "run", "", "judge only the run `ID`")
	flags.StringVar(&c.options.JaegerUI, "jaeger-ui", "", "link findings to the Jaeger UI at `URL`")
	c.live.addFlags(flags)
	flags.BoolVar(&c.version, "version", false, "print the version")
	return flags
}

const usage = `Usage:
  verify [flags] PATH...           judge the runs in an export
  verify --jaeger URL [--run ID]   fetch a run from Jaeger, and judge it
  verify --follow DIR              judge a run's folder as it grows
  verify --listen HOST:PORT        receive OTLP, and judge it as it comes
  verify tree PATH...              draw tuple trees
  verify convert PATH...           write any export as OTLP
  verify push --otlp URL PATH...   send an export to a Collector or Jaeger
  verify rules [ID]                explain the rules

Rebuilds the tuple trees of a run from its spans, and proves that delivery and
acks kept the rules or shows the tuple that broke them. A PATH is a trace file
in any usual form, a folder to search through, or - for standard input.

Exit status: 0 pass, 1 fail, 3 inconclusive, 2 wrong call or unreadable input.

Examples:
  verify runs/latest
  verify --strict --html report.html traces.jsonl.gz
  verify --expect topology.yaml --format junit runs/latest > junit.xml
  verify --jaeger http://127.0.0.1:16686
  verify --follow runs/today --serve 9464
`

func newFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("verify", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return flags
}

// parseFlags prints the help if that is asked for, and then returns pflag.ErrHelp.
func parseFlags(flags *pflag.FlagSet, args []string, usage string, std streams) error {
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		if flags.HasFlags() {
			const switchValue = "[=true|false]" // noise beside a plain switch
			usage += "\nFlags:\n" + strings.ReplaceAll(flags.FlagUsages(), switchValue, strings.Repeat(" ", len(switchValue)))
		}
		_, _ = io.WriteString(std.out, usage) // the reader may have gone
	}
	flags.Visit(func(f *pflag.Flag) {
		if err == nil && f.Value.Type() == "string" && f.Value.String() == "" { // as an unset shell variable leaves it
			err = fmt.Errorf("--%s must not be empty", f.Name)
		}
	})
	return explain(err, flags)
}

func parse(args []string, std streams) (call, error) {
	var c call
	flags := c.flags()
	if err := parseFlags(flags, args, usage, std); err != nil {
		return c, err
	}
	c.format = strings.ToLower(c.format)
	if known := slices.Sorted(maps.Keys(formats)); !slices.Contains(known, c.format) {
		return c, errors.New(suggest.Unknown("--format", c.format, known))
	}
	if c.lookback <= 0 || flags.Changed("lookback") && c.jaeger == "" {
		return c, errors.New("--lookback goes with --jaeger, and must be above 0, such as 720h")
	}
	c.paths = flags.Args()
	if err := c.live.check(flags); err != nil || c.live.wanted() {
		return c, err
	}
	if c.jaeger != "" && slices.Contains(c.paths, "-") {
		return c, errors.New("--jaeger does not go with standard input")
	} else if c.jaeger == "" && len(c.paths) == 0 && !c.version {
		return c, errors.New("name a run's folder, a trace file, or - for standard input; see verify --help")
	}
	return c, nil
}

// explain adds to pflag's error what the user could type.
func explain(err error, flags *pflag.FlagSet) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		typed := unknown.GetSpecifiedName()
		if shorthands := unknown.GetSpecifiedShortnames(); shorthands != "" {
			typed = shorthands
		}
		if nearest := suggest.Nearest(typed, names); nearest != "" {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
		return fmt.Errorf("%w; see verify --help", err)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && invalid.GetFlag().Name == "max-skew" {
		return fmt.Errorf("--max-skew %q: not a duration; write it like 50ms or 2s", invalid.GetValue())
	}
	return err
}
