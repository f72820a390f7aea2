package layout

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func build(t *testing.T, settings Settings, specs ...Spec) *Layout {
	t.Helper()
	settings.Name = "test"
	l, err := Build(settings, append(specs, Spec{Name: "source", Spout: true, Fields: []string{"v"}}))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func bolt(name string, tasks int, from ...string) Spec {
	spec := Spec{Name: name, Parallelism: tasks, Fields: []string{"v"}}
	for _, source := range from {
		spec.Inputs = append(spec.Inputs, Input{From: source})
	}
	return spec
}

func TestTasksAreNumberedInByteOrderOfNames(t *testing.T) {
	var got []string
	for _, c := range build(t, Settings{}, bolt("a", 2, "source"), bolt("Z", 3, "source")).Components {
		got = append(got, fmt.Sprint(c.Name, c.Tasks))
	}
	if want := []string{"Z[1 2 3]", "a[4 5]", "source[6]"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyEdgesThatCloseACycleAreMarked(t *testing.T) {
	l := build(t, Settings{}, bolt("a", 1, "source", "b"), bolt("b", 1, "a"), bolt("c", 1, "b", "c"), bolt("d", 1, "c"))
	var got []string
	for _, stream := range l.Streams {
		for _, subscription := range stream.Subscriptions {
			if subscription.ClosesCycle {
				got = append(got, stream.From.Name+subscription.To.Name)
			}
		}
	}
	if want := []string{"ba", "cc"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKeyedStateRefusesAGroupingThatAReplayCannotRepeat(t *testing.T) {
	for tasks, refused := range map[int]bool{1: false, 2: true} {
		sum := bolt("sum", tasks, "source")
		sum.KeyedState, sum.Inputs[0].Grouping = true, "local_or_shuffle"
		if _, err := Build(Settings{Name: "test"}, []Spec{sum, {Name: "source", Spout: true, Fields: []string{"v"}}}); (err != nil) != refused {
			t.Errorf("with %d tasks: %v", tasks, err)
		}
	}
}

func TestFingerprintCoversSettingsWiringAndVariant(t *testing.T) {
	plain := build(t, Settings{}, bolt("a", 1, "source"))
	if plain.Fingerprint("") != build(t, Settings{}, bolt("a", 0, "source")).Fingerprint("") {
		t.Error("a default that is spelled out changes the fingerprint")
	}
	for _, other := range []string{
		plain.Fingerprint("other options"),
		build(t, Settings{MaxAttempts: 3}, bolt("a", 1, "source")).Fingerprint(""),
		build(t, Settings{Timeout: time.Second}, bolt("a", 1, "source")).Fingerprint(""),
		build(t, Settings{}, bolt("a", 2, "source")).Fingerprint(""),
	} {
		if other == plain.Fingerprint("") {
			t.Error("two topologies share a fingerprint")
		}
	}
}
