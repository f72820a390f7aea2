package live

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stormproof/stormproof/assertions"
)

// family is a metric with the labels run and topology, and perhaps one more.
type family struct {
	desc   *prometheus.Desc
	kind   prometheus.ValueType
	labels int
}

func newFamily(name, help string, label ...string) *family {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	labels := append([]string{"run", "topology"}, label...)
	return &family{prometheus.NewDesc("stormproof_"+name, help, labels, nil), kind, len(labels)}
}

var (
	verdicts   = newFamily("verdict", "1 for the run's verdict so far, and 0 for the others.", "verdict")
	running    = newFamily("running", "1 until the run has ended.")
	proofLag   = newFamily("proof_lag_seconds", "How long ago the time is up to which the run is proved. 0 once it has ended.")
	messages   = newFamily("messages", "The account: messages by what became of them.", "class")
	untracked  = newFamily("untracked_copies", "The account of the copies outside every tree.", "class")
	violations = newFamily("violations", "Proved violations of each rule.", "rule")
	undecided  = newFamily("undecided", "Findings of each rule that the evidence cannot decide.", "rule")
	warnings   = newFamily("warnings", "How often each warning has occurred.", "warning")
	spans      = newFamily("spans_total", "Spans of the contract that were judged.")
	done       = newFamily("component_done_total", "A spout's roots that were acked, a bolt's acks, a consumer's finished records.", "component")
	failed     = newFamily("component_failed_total", "A spout's roots that settled otherwise, a bolt's fails.", "component")
	pending    = newFamily("component_pending", "The work that a component has not finished.", "component")
	slowest    = newFamily("component_p99_seconds", "A component's recent 99th percentile of latency.", "component")
)

type series struct {
	*family
	run, topology, label string
}

// metrics are those of the last result. A scrape never waits for the verifier.
type metrics struct {
	mu     sync.Mutex
	values map[series]float64
	// proved has the time that each lag is measured from, at the scrape, so that it grows if the verifier is stuck.
	proved map[series]time.Time
}

func (m *metrics) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (m *metrics) set(result *assertions.Result, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.proved
	m.values, m.proved = map[series]float64{}, map[series]time.Time{}
	for i := range result.Runs {
		run := &result.Runs[i]
		id, topology := labelOf(run.ID), labelOf(run.Topology)
		// Runs that share an id add up.
		measure(run, func(f *family, label string, value float64) {
			m.values[series{f, id, topology, labelOf(label)}] += value
		})
		if lag := (series{proofLag, id, topology, ""}); run.SoFar != nil {
			since := run.SoFar.ProvedUntil
			if since.IsZero() { // then the wait counts from the first sight of the run
				if since = before[lag]; since.IsZero() {
					since = now
				}
			}
			if other, ok := m.proved[lag]; !ok || since.Before(other) {
				m.proved[lag] = since
			}
		}
	}
}

func labelOf(text string) string { return strings.Clone(strings.ToValidUTF8(text, "\uFFFD")) }

func measure(run *assertions.Run, add func(f *family, label string, value float64)) {
	count := func(f *family, label string, n int) { add(f, label, float64(n)) }
	for _, verdict := range []assertions.Verdict{assertions.Pass, assertions.Fail, assertions.Inconclusive} {
		count(verdicts, string(verdict), oneIf(run.Verdict == verdict))
	}
	count(running, "", oneIf(run.SoFar != nil))
	count(proofLag, "", 0)
	count(spans, "", run.Spans)
	a, loose := run.Account, run.Account.Untracked
	for class, n := range map[string]int{"done": a.Done, "rejected": a.Rejected, "owed": a.Owed, "lost": a.Lost, "open": a.Open} {
		count(messages, class, n)
	}
	for class, n := range map[string]int{"done": loose.Done, "rejected": loose.Rejected, "lost": loose.Lost, "open": loose.Open} {
		count(untracked, class, n)
	}
	for _, rule := range run.Rules {
		count(violations, rule.ID, rule.Violations)
		count(undecided, rule.ID, rule.Unknown)
	}
	for _, warning := range run.Warnings {
		count(warnings, warning.ID, warning.Count)
	}
	if run.SoFar != nil {
		for _, pace := range run.SoFar.Components {
			count(done, pace.Component, pace.Done)
			count(failed, pace.Component, pace.Failed)
			count(pending, pace.Component, pace.Pending)
			add(slowest, pace.Component, pace.P99.Seconds())
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Describe lists nothing, which leaves the checks to each scrape.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

// Collect is for prometheus.
func (m *metrics) Collect(out chan<- prometheus.Metric) {
	m.mu.Lock()
	values, proved := m.values, m.proved // set replaces both, and changes neither
	m.mu.Unlock()
	for s, value := range values {
		if since, ok := proved[s]; ok {
			value = max(0, time.Since(since).Seconds())
		}
		out <- prometheus.MustNewConstMetric(s.desc, s.kind, value, []string{s.run, s.topology, s.label}[:s.labels]...)
	}
}
