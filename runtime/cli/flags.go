package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/internal/ship"
	"github.com/stormproof/stormproof/internal/suggest"
	"github.com/stormproof/stormproof/runtime/internal/bugs"
	"github.com/stormproof/stormproof/runtime/internal/engine"
	"github.com/stormproof/stormproof/runtime/internal/layout"
	"github.com/stormproof/stormproof/runtime/internal/rundir"
	"github.com/stormproof/stormproof/runtime/internal/secret"
)

var errHelp = pflag.ErrHelp

// command is a subcommand's flags, among them those that `up` and `run` share.
type command struct {
	*pflag.FlagSet
	program *program
	about   string

	out, otlp, recorder string
	compress, rotate    string
	keyFile, bug        string
	stateFrom           string
	stateAsIs           bool
	drainTime           time.Duration
	flux                fluxFlags
}

func (p *program) newCommand(name, about string) *command {
	c := &command{FlagSet: pflag.NewFlagSet("worker "+name, pflag.ContinueOnError), program: p, about: about, recorder: engine.RecordJournal}
	c.SetOutput(io.Discard)
	c.SortFlags = false
	return c
}

func (c *command) addCommonFlags() {
	c.StringVar(&c.out, "out", "", "the `folder` for traces, logs and state (default runs/<run id>)")
	c.StringVar(&c.stateFrom, "state-from", "", "go on from the keyed state in an earlier run's `folder`")
	c.BoolVar(&c.stateAsIs, "state-as-is", false, "accept keyed state that lacks records, or that an earlier run left in doubt")
	c.StringVar(&c.otlp, "otlp", "", "also send the spans to this Collector or Jaeger `URL` (http, https, grpc or grpcs)")
	c.StringVar(&c.recorder, "recorder", engine.RecordJournal, "`how` spans are recorded: journal, sdk or none")
	c.addStorageFlags()
	c.DurationVar(&c.drainTime, "drain-timeout", 0, "abort a drain that takes longer (default 1m, or twice the topology's timeout)")
	c.StringVar(&c.keyFile, "key-file", "", "a `file` with the workers' shared key (default: the variable "+secret.Variable+")")
	c.StringVar(&c.bug, "bug", "", "plant a defect in the engine, to see verify find it; `NAME` is one of "+bugNames())
	c.addFluxFlags()
}

// parse returns the topology file's path, which is empty for the program's own topology.
func (c *command) parse(args []string) (string, error) {
	err := c.Parse(args)
	var unknown *pflag.NotExistError
	switch {
	case errors.Is(err, errHelp):
		const switchValue = "[=true|false]" // noise beside a plain switch
		flags := strings.ReplaceAll(c.FlagUsagesWrapped(100), switchValue, strings.Repeat(" ", len(switchValue)))
		fmt.Printf("Usage: %s FILE [flags]\n\n%s\n\nFlags:\n%s", c.Name(), c.about, flags)
		return "", err
	case errors.As(err, &unknown):
		var names []string
		c.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				names = append(names, "--"+f.Name)
			}
		})
		word := "--" + unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			word = "-" + letters
		}
		return "", errors.New(suggest.Unknown("flag", word, names))
	case err != nil:
		return "", err
	case c.NArg() == 0 && c.program.topology == nil:
		return "", fmt.Errorf("name a topology file, as in \"%s topology.yaml\"", c.Name())
	case c.NArg() > 1:
		return "", fmt.Errorf("name one topology file, not both %q and %q", c.Arg(0), c.Arg(1))
	}
	c.Visit(func(f *pflag.Flag) {
		switch kind, value := f.Value.Type(), f.Value.String(); {
		case (kind == "int" || kind == "duration") && value[0] == '-':
			err = fmt.Errorf("--%s must not be negative, but is %s", f.Name, value)
		case kind == "string" && value == "": // as an unset shell variable leaves it
			err = fmt.Errorf("--%s must not be empty", f.Name)
		case strings.HasPrefix(value, "--") && c.Lookup(value[2:]) != nil:
			err = fmt.Errorf("--%s needs a value before %s", f.Name, value)
		}
	})
	if recorders := []string{engine.RecordJournal, engine.RecordSDK, engine.RecordNothing}; !slices.Contains(recorders, c.recorder) {
		err = errors.New(suggest.Unknown("--recorder", c.recorder, recorders))
	}
	return c.Arg(0), err
}

// fill gives settings what the common flags say.
func (c *command) fill(settings *engine.Settings) (err error) {
	settings.Out, settings.Recorder, settings.DrainTime = rundir.Dir(c.out), c.recorder, c.drainTime
	settings.StateFrom, settings.StateAsIs = rundir.Dir(c.stateFrom), c.stateAsIs
	settings.Storage, err = c.storage()
	return err
}

// endpoint returns where to ship spans, or nil.
func (c *command) endpoint(notices io.Writer) (*ship.Endpoint, error) {
	if c.recorder != engine.RecordNothing {
		return ship.Configure(c.otlp, notices)
	}
	if c.otlp != "" {
		return nil, errors.New("--recorder none leaves no spans for --otlp to send")
	}
	return nil, nil
}

func bugNames() string {
	var names []string
	for _, bug := range bugs.All() {
		names = append(names, bug.Name)
	}
	return strings.Join(names, ", ")
}

// plantedBug returns the defect that --bug names, or nil. workers is 0 if not known.
func (c *command) plantedBug(l *layout.Layout, workers int) (*bugs.Bug, error) {
	if c.bug == "" {
		return nil, nil
	}
	bug, err := bugs.Find(c.bug)
	if err != nil {
		return nil, err
	}
	return &bug, bug.Check(l, workers)
}
