package expect

import (
	"slices"
	"strings"

	"github.com/stormproof/stormproof/internal/setting"
	"github.com/stormproof/stormproof/internal/suggest"
)

// Key is the key under which a file lists its claims.
const Key = "expect"

// longestRange keeps a slip from counting for ever.
const longestRange = 100_000_000

// mostClaims bounds the work, since each is tried on every component and measured over the whole run.
const mostClaims = 10_000

var (
	things = map[string][]string{
		Count: {
			Messages, Roots, Replays, Acked, Failed, TimedOut, Abandoned, GivenUp, Rejected, Owed, Pending,
			Emits, Transfers, Acks, Fails, Drops, Repeats, Errors, Tasks, Workers, Crashes, Aborts, Faults,
		},
		Values:  {Emits, Transfers, Acks, Fails, Acked, GivenUp},
		Latency: {Acked, Acks},
		Every:   {Message},
	}
	boundKeys = map[string][]string{
		Count:   {"equals", "at_least", "at_most", "per", "spread"},
		Values:  {"field", "exactly", "include", "only", "found_in", "once"},
		Latency: {"percentile", "at_most"},
		Every:   {"reaches"},
	}
	selectorKeys = []string{"worker", "component", "task", "stream", "where", "from", "transport"}
	selectorsOf  = map[Scope][]string{
		OfWorker: selectorKeys[:1], OfBolt: selectorKeys[1:2], OfTask: selectorKeys[:3],
		OfEmit: selectorKeys[:5], OfSpoutEmit: selectorKeys[:5], OfCopy: selectorKeys,
	}
)

// Parse reads a file that is a list of claims, or has one under [Key] as a
// topology file may.
func Parse(path string, source []byte) (*List, error) {
	document, err := setting.Parse(path, source)
	if err != nil {
		return nil, err
	}
	at := document.Root()
	if at.IsMap() {
		if !at.At("spouts").Given() {
			at.AllowOnly("key", Key)
		}
		at = at.At(Key)
	}
	list := Read(at)
	if len(list.claims) == 0 {
		at.Refuse("there is no expectation; write a list such as [{count: acked, at_least: 1}]")
	}
	return list, document.Err()
}

// Read reads a list of claims, and records any mistake in its document.
func Read(at setting.Value) *List {
	list := &List{At: at}
	for i, item := range at.List() {
		if i == mostClaims {
			item.Refuse("this is one too many; the limit is %d expectations", mostClaims)
			break
		}
		list.claims = append(list.claims, readClaim(item))
	}
	return list
}

func readClaim(at setting.Value) (c Claim) {
	kinds := []string{Count, Values, Latency, Every}
	at.AllowOnly("key", slices.Concat(kinds, []string{"name"}, selectorKeys, boundKeys[Count], boundKeys[Values], boundKeys[Latency], boundKeys[Every])...)
	given := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return !at.At(kind).Given() })
	if len(given) != 1 {
		at.Refuse("an expectation needs exactly one of %s", setting.Quoted(kinds))
		return c
	}
	c.Name, c.Kind, c.at = at.At("name").Text(""), given[0], at
	c.Thing = readWord(at.At(c.Kind), "thing", things[c.Kind])
	selectors := selectorsOf[ScopeOf(c.Thing)]
	for _, entry := range at.Entries() {
		if key := entry.Key(); key != c.Kind && key != "name" && !slices.Contains(slices.Concat(selectors, boundKeys[c.Kind]), key) {
			entry.Refuse("%q does not go with %s: %s", key, c.Kind, c.Thing)
		}
	}
	c.Selection = readSelection(at)
	switch c.Kind {
	case Count:
		c.readCount(at, selectors)
	case Values:
		c.readValues(at)
	case Latency:
		c.readLatency(at)
	case Every:
		if c.Reaches = at.At("reaches").Text(""); c.Reaches == "" {
			at.Refuse(`"every" needs "reaches", to name a bolt`)
		}
	}
	return c
}

// readWord takes any case, and hyphens or spaces for underscores.
func readWord(at setting.Value, what string, known []string) string {
	typed := at.Text("")
	word := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(typed))
	if at.Given() && !slices.Contains(known, word) {
		at.Refuse("%s", suggest.Unknown(what, typed, known))
	}
	return word
}

func readSelection(at setting.Value) Selection {
	s := Selection{
		Component: at.At("component").Text(""), Worker: at.At("worker").Text(""), Task: int64(at.At("task").Count(0, 1)),
		Stream: at.At("stream").Text(""), From: at.At("from").Text(""),
		Transport: readWord(at.At("transport"), "transport", []string{"local", "tcp"}),
	}
	for _, entry := range at.At("where").Entries() {
		if entry.Key() == "" {
			at.At("where").Refuse("a field needs a name")
		}
		s.Where = append(s.Where, Match{Field: entry.Key(), Value: Canonical(entry.JSON())})
	}
	return s
}

func (c *Claim) readCount(at setting.Value, selectors []string) {
	bound := func(key string) *int {
		if !at.At(key).Given() {
			return nil
		}
		return new(at.At(key).Count(0, 0))
	}
	c.Per = readWord(at.At("per"), "group", selectors[:min(len(selectors), 3)])
	c.AtLeast, c.AtMost, c.Spread = bound("at_least"), bound("at_most"), bound("spread")
	switch equals := bound("equals"); {
	case equals != nil && (c.AtLeast != nil || c.AtMost != nil):
		at.At("equals").Refuse(`give "equals" or bounds, not both`)
	case equals != nil:
		c.AtLeast, c.AtMost = equals, equals
	case c.AtLeast != nil && c.AtMost != nil && *c.AtLeast > *c.AtMost:
		at.At("at_most").Refuse("%d is below at_least, %d", *c.AtMost, *c.AtLeast)
	case c.AtLeast != nil && *c.AtLeast == 0 && c.AtMost == nil && c.Spread == nil:
		at.At("at_least").Refuse(`every count is at least 0; to expect none, write "equals: 0"`)
	case c.AtLeast == nil && c.AtMost == nil && c.Spread == nil:
		c.AtLeast = new(1)
	}
	if c.Spread != nil && c.Per == "" {
		at.At("spread").Refuse(`a spread needs "per", to say among what`)
	}
}

func (c *Claim) readValues(at setting.Value) {
	c.Field = at.At("field").Text("")
	c.Exactly, c.Include, c.Only = readSet(at.At("exactly")), readSet(at.At("include")), readSet(at.At("only"))
	c.FoundIn, c.Once = at.At("found_in").Text(""), at.At("once").Bool(false)
	switch listed := c.Exactly != nil || c.Include != nil || c.Only != nil; {
	case c.FoundIn == "" && at.At("once").Given():
		at.At("once").Refuse(`"once" needs "found_in", to name a file`)
	case c.FoundIn == "" && !listed:
		at.Refuse(`an expectation on values needs "exactly", "include", "only" or "found_in"`)
	case c.FoundIn == "":
	case listed:
		at.At("found_in").Refuse(`give "found_in" or a list of values, not both`)
	case c.Thing != Acked:
		at.At("found_in").Refuse(`"found_in" goes only with values: acked`)
	case c.Field == "":
		at.At("found_in").Refuse(`"found_in" needs "field", to say which value the file lists`)
	}
}

func readSet(at setting.Value) *Set {
	if !at.Given() {
		return nil
	}
	if at.IsMap() {
		at.AllowOnly("key", "from", "to")
		from, isInt := at.At("from").Number().(int64)
		to, bothInts := at.At("to").Number().(int64)
		if !isInt || !bothInts || to < from || uint64(to-from) >= longestRange {
			at.Refuse("a range is like {from: 1, to: 100}, with at most %d whole numbers", longestRange)
		}
		return &Set{From: from, To: to}
	}
	set := &Set{Listed: []string{}}
	for _, item := range at.List() {
		set.Listed = append(set.Listed, Canonical(item.JSON()))
	}
	if len(set.Listed) == 0 {
		at.Refuse(`no value is listed; to expect none, write a count with "equals: 0"`)
	}
	return set
}

func (c *Claim) readLatency(at setting.Value) {
	if c.Percentile = 100; at.At("percentile").Given() {
		c.Percentile = at.At("percentile").Amount()
	}
	if c.Percentile <= 0 || c.Percentile > 100 {
		at.At("percentile").Refuse("%v is not above 0 and at most 100", c.Percentile)
	}
	if c.Within = at.At("at_most").Duration(0); c.Within == 0 {
		at.At("at_most").Refuse("a latency needs a bound, such as 50ms")
	}
}
