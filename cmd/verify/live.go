package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/stormproof/stormproof/assertions"
	"github.com/stormproof/stormproof/assertions/live"
)

// liveCall is the part of a call that judges runs while they go on.
type liveCall struct {
	follow, listen, serve string
	failFast              bool
	access                live.Access
}

func (c *liveCall) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.follow, "follow", "", "judge the folder `DIR` as it grows, until its run ends")
	flags.StringVar(&c.listen, "listen", "", "receive OTLP by gRPC and HTTP at `HOST:PORT`, until interrupted")
	flags.BoolVar(&c.failFast, "fail-fast", false, "with those two, end at the first violation")
	flags.StringVar(&c.serve, "serve", "", "with those two, serve a live page and metrics at `HOST:PORT`")
	flags.StringVar(&c.access.TokenFile, "token-file", "", "with --listen, demand the bearer token in `FILE`")
	flags.StringVar(&c.access.CertFile, "tls-cert", "", "with --listen, use TLS with the PEM certificate in `FILE`")
	flags.StringVar(&c.access.KeyFile, "tls-key", "", "the private key of that certificate, in `FILE`")
}

func (c *liveCall) wanted() bool { return c.follow != "" || c.listen != "" }

func (c *liveCall) check(flags *pflag.FlagSet) error {
	for _, name := range []string{"token-file", "tls-cert", "tls-key"} {
		if flags.Changed(name) && c.listen == "" {
			return fmt.Errorf("--%s goes with --listen", name)
		}
	}
	switch {
	case !c.wanted() && c.serve != "":
		return errors.New("--serve goes with --follow or --listen; for a run that has ended, use --html FILE")
	case !c.wanted() && c.failFast:
		return errors.New("--fail-fast goes with --follow or --listen")
	case c.follow != "" && c.listen != "", c.wanted() && flags.Changed("jaeger"):
		return errors.New("give only one of --follow, --listen and --jaeger")
	case c.follow != "" && (flags.NArg() > 0 || c.follow[0] == '-'):
		return errors.New("--follow takes one folder, right after it, and no other path")
	case c.listen != "" && flags.NArg() > 0:
		return errors.New("--listen takes no path")
	}
	return nil
}

func (c call) judgeLive(std streams) (status int, err error) {
	if err := c.options.Check(); err != nil {
		return 0, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so a second signal ends the process
	config := live.Config{Options: c.options, FailFast: c.live.failFast, Tell: func(line string) { tell(std.err, line) }}
	if c.live.serve != "" {
		if config.Server, err = live.Serve(c.live.serve); err != nil {
			return 0, err
		}
		defer config.Server.Close()
		config.Tell("the live page is at " + config.Server.URL())
	}
	result, err := c.live.judge(ctx, config)
	if err != nil {
		return 0, err
	}
	return c.report(result, std)
}

func (c *liveCall) judge(ctx context.Context, config live.Config) (*assertions.Result, error) {
	if c.follow != "" {
		if _, err := os.Stat(c.follow); errors.Is(err, os.ErrNotExist) {
			config.Tell("waiting for " + c.follow + " to appear")
		} else {
			config.Tell("following " + c.follow + "; Ctrl-C prints the verdict so far")
		}
		return live.Follower{Config: config, Dir: c.follow}.Follow(ctx)
	}
	receiver, err := live.Listen(c.listen, c.access)
	if err != nil {
		return nil, err
	}
	config.Tell("receiving OTLP at " + receiver.URL() + " until Ctrl-C")
	return receiver.Judge(ctx, config)
}
