package tracing

import (
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"

	"github.com/stormproof/stormproof/internal/contract"
)

// scopeName is the instrumentation scope of every contract span.
const scopeName = "stormproof"

// Attributes returns the resource attributes that name the run and the process.
// The provider given to [New] must have them.
func (p Process) Attributes() []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String(contract.AttrRun, readable(p.Run)),
		attribute.String(contract.AttrInstance, readable(p.ID)),
	}
}

// resources returns a resource for each service. All their values are strings.
func resources(p Process, services []string) []*resource.Resource {
	var common []attribute.KeyValue
	for _, a := range resource.Environment().Attributes() {
		common = append(common, attribute.String(readable(string(a.Key)), readable(a.Value.AsString())))
	}
	// The last value of a key wins, so the environment cannot rename a process.
	common = append(common, p.Attributes()...)
	all := make([]*resource.Resource, len(services))
	for i, name := range services {
		all[i] = resource.NewSchemaless(append(slices.Clone(common), attribute.String(contract.AttrService, name))...)
	}
	return all
}
