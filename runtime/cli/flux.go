package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/stormproof/stormproof/runtime/internal/flux"
)

type fluxFlags struct {
	filter    string
	envFilter bool
	classes   []string
	idle      time.Duration
}

func (c *command) addFluxFlags() {
	c.StringVar(&c.flux.filter, "filter", "", "for Flux: replace ${key} by its value in this Java properties `file`")
	c.BoolVar(&c.flux.envFilter, "env-filter", false, "for Flux: replace ${ENV-NAME} by the variable NAME")
	c.StringArrayVar(&c.flux.classes, "class", nil, "for Flux: `JAVA.CLASS=NAME` runs the component or grouping NAME in place of a class; may be repeated")
	c.DurationVar(&c.flux.idle, "end-when-idle", 0, "for Flux: a shell spout has run out once it has been idle this long, such as 2s")
}

func (c *command) refuseFluxFlags() error {
	for _, name := range []string{"filter", "env-filter", "class", "end-when-idle"} {
		if c.Changed(name) {
			return fmt.Errorf("--%s is only for a Flux file", name)
		}
	}
	return nil
}

// gatherFlux returns nil if source is not Flux.
func (c *command) gatherFlux(path string, source []byte) (bundle *flux.Bundle, err error) {
	options := flux.Options{Classes: map[string]string{}, Idle: c.flux.idle}
	for _, mapping := range c.flux.classes {
		class, name, _ := strings.Cut(mapping, "=")
		if class == "" || name == "" {
			return nil, fmt.Errorf("--class %q: want JAVA.CLASS=NAME", mapping)
		}
		if other, mapped := options.Classes[class]; mapped && other != name {
			return nil, fmt.Errorf("--class maps %s to both %q and %q", class, other, name)
		}
		options.Classes[class] = name
	}
	filter := flux.Filter{Environment: c.flux.envFilter}
	if c.flux.filter != "" {
		if filter.Properties, err = flux.ReadProperties(c.flux.filter); err != nil {
			return nil, err
		}
	}
	return flux.Gather(path, source, filter, options)
}

// explainPlaceholder adds the likely cure to a mistake that quotes a placeholder.
func explainPlaceholder(err error, mayBeFlux bool) error {
	if err != nil && mayBeFlux && strings.Contains(err.Error(), "${") {
		return fmt.Errorf("%w; Flux's placeholders get values from --filter or --env-filter", err)
	}
	return err
}
