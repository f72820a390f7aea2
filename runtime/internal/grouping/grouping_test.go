package grouping

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stormproof/stormproof/runtime/internal/values"
)

var sixTasks = []int{10, 11, 12, 13, 14, 15}

func encode(t *testing.T, tuple ...any) []byte {
	t.Helper()
	payload, err := values.Append(nil, tuple)
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func choose(t *testing.T, chooser Chooser, tuple ...any) []int {
	t.Helper()
	tasks, err := chooser.Choose(nil, encode(t, tuple...), 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	return tasks
}

// copiesPerTask sends one tuple many times, from a worker that has the local tasks.
func copiesPerTask(t *testing.T, chooser Chooser, tuples int, local ...int) map[int]int {
	t.Helper()
	copies, payload := map[int]int{}, encode(t, "key")
	for range tuples {
		tasks, err := chooser.Choose(nil, payload, 0, func(task int) bool { return slices.Contains(local, task) })
		if err != nil {
			t.Fatal(err)
		}
		for _, task := range tasks {
			copies[task]++
		}
	}
	return copies
}

func TestCopiesPerTask(t *testing.T) {
	for kind, want := range map[string]map[int]int{
		"shuffle":          {10: 5000, 11: 5000, 12: 5000, 13: 5000, 14: 5000, 15: 5000},
		"local_or_shuffle": {11: 15000, 14: 15000},
		"all":              {10: 30000, 11: 30000, 12: 30000, 13: 30000, 14: 30000, 15: 30000},
		"global":           {10: 30000},
	} {
		if got := copiesPerTask(t, New(Subscription{Kind: kind, Tasks: sixTasks}), 30000, 11, 14); !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
	if !slices.IsSorted(sixTasks) {
		t.Error("a chooser changed its subscription's tasks")
	}
}

func TestNoneReachesEveryTask(t *testing.T) {
	got := copiesPerTask(t, New(Subscription{Kind: "none", Tasks: sixTasks}), 1000)
	if !slices.Equal(slices.Sorted(maps.Keys(got)), sixTasks) {
		t.Errorf("got %v", got)
	}
}

func TestLocalOrShuffleFollowsTasksAsTheyMove(t *testing.T) {
	chooser := New(Subscription{Kind: "local_or_shuffle", Tasks: []int{1, 2, 3}})
	for _, step := range []struct {
		local []int
		want  map[int]int
	}{
		{[]int{2}, map[int]int{2: 6}},
		{nil, map[int]int{1: 2, 2: 2, 3: 2}},
		{[]int{1, 3, 9}, map[int]int{1: 3, 3: 3}},
	} {
		if got := copiesPerTask(t, chooser, 6, step.local...); !maps.Equal(got, step.want) {
			t.Errorf("with %v local: got %v, want %v", step.local, got, step.want)
		}
	}
}

func TestDirectPassesOverOtherBoltsTasks(t *testing.T) {
	chooser := New(Subscription{Kind: "direct", Tasks: sixTasks})
	for direct, want := range map[int][]int{12: {7, 12}, 16: {7}, 0: {7}} {
		if got, err := chooser.Choose([]int{7}, nil, direct, nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("to task %d: got %v, %v; want %v", direct, got, err, want)
		}
	}
}

func TestFieldsTakesTheFlooredModulus(t *testing.T) {
	chooser := New(Subscription{Kind: "fields", Tasks: sixTasks, Fields: []int{1}})
	// A one-value key hashes to 31 more than its value.
	for key, want := range map[int]int{3: 14, 5: 10, -33: 14, -37: 10} {
		if got := choose(t, chooser, "other", key); !slices.Equal(got, []int{want}) {
			t.Errorf("key %d went to %v, want %d", key, got, want)
		}
	}
}

// The pairs were drawn with the JDK's java.util.Random, seeded as Storm seeds it.
func TestPartialKeyAlternatesBetweenStormsTwoTasks(t *testing.T) {
	eightTasks := []int{0, 1, 2, 3, 4, 5, 6, 7}
	for _, c := range []struct {
		key           []any
		tasks         []int
		first, second int
	}{
		{[]any{"key1"}, sixTasks, 10, 15},
		{[]any{"key1"}, eightTasks, 1, 3},
		{[]any{"key1"}, []int{1, 2}, 1, 2},
		{[]any{"key1"}, []int{4}, 4, 4},
		{[]any{-7}, sixTasks, 13, 11},
		{[]any{2.5}, eightTasks, 1, 4},
		{[]any{"user", 42}, sixTasks, 14, 13},
		{[]any{"naïve 🌩"}, eightTasks, 4, 5},
		{[]any{"naïve 🌩"}, []int{1, 2}, 2, 1},
	} {
		chooser := New(Subscription{Kind: "partial_key", Tasks: c.tasks, Fields: []int{0, 1}[:len(c.key)]})
		var got []int
		for range 4 {
			got = append(got, choose(t, chooser, c.key...)...)
		}
		if want := []int{c.first, c.second, c.first, c.second}; !slices.Equal(got, want) {
			t.Errorf("%v over %v: got %v, want %v", c.key, c.tasks, got, want)
		}
	}
}

func TestCustom(t *testing.T) {
	for _, c := range []struct {
		name   string
		choose func(values []any, tasks []int) []int
		want   []int
		err    string
	}{
		{"by value", func(v []any, tasks []int) []int { return tasks[:v[0].(int64)] }, []int{11, 10, 11}, ""},
		{"nothing", func([]any, []int) []int { return nil }, []int{11}, ""},
		{"repeats", func([]any, []int) []int { return []int{15, 12, 15} }, []int{11, 15, 12}, ""},
		{"a stranger", func([]any, []int) []int { return []int{12, 99} }, []int{11}, "chose task 99"},
		{"a planted stranger", func(_ []any, tasks []int) []int { tasks[0] = 9; return tasks }, []int{11}, "chose task 9"},
		{"a panic", func([]any, []int) []int { panic("oops") }, []int{11}, "panicked: oops"},
	} {
		got, err := New(Subscription{Kind: "custom", Tasks: sixTasks, Choose: c.choose}).Choose([]int{11}, encode(t, 2), 0, nil)
		if !slices.Equal(got, c.want) || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: got %v, %v; want %v, %q", c.name, got, err, c.want, c.err)
		}
	}
}

func TestChoosingDoesNotAllocate(t *testing.T) {
	dst, payload := make([]int, 0, len(sixTasks)), encode(t, "word", 1000)
	for _, kind := range []string{"shuffle", "fields", "all", "global", "none", "direct", "local_or_shuffle", "partial_key"} {
		chooser := New(Subscription{Kind: kind, Tasks: sixTasks, Fields: []int{1, 0}})
		allocations := testing.AllocsPerRun(100, func() {
			dst, _ = chooser.Choose(dst[:0], payload, 10, func(int) bool { return false })
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations for a tuple", kind, allocations)
		}
	}
}
