package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"taskdump/graph"
)

func TestPatterns(t *testing.T) {
	for _, test := range []struct {
		pattern, stack string
		depth          int // -1 if it must not match
	}{
		{"a.B.c", "a.B.c", 0},
		{"a.B.c", "a.B.cd", -1},
		{"a.B.c", "x.a.B.c", -1},
		{"a.*", "a.b.C.d", 0},
		{"a.*", "ab.C.d", -1},
		{"a.B.c*", "a.B.c", 0},
		{"*.run", "x.y a.B.run", 1},
		{"*.run", "a.B.runAll", -1},
		{"a.*Pool*.take", "a.b.FairPool$1.take", 0},
		{"a*b*c", "acb", -1},
		{"ab*bc", "abc", -1},
		{"a*bc*c", "abc", -1},
		{"h.io/*/pool.Get", "h.io/x/v9/pool.Get", 0},
		{"p.(*T).M", "p.(*T).M", 0},
		{"p.(*T).M", "p.(*OtherT).M", -1},
		{"p.(*T*).M", "p.(*T[...]).M", 0},
		{"a.f < b.g", "x.y a.f b.g", 1},
		{"a.f < b.g", "b.g a.f", -1},
		{"a.f < b.g", "a.f x.y b.g", -1},
		{"a.f < b.g", "a.f", -1},
		{"a.f < b.g", "a.f a.f b.g", 1},
		{"a.* < * < c.h", "a.f b.g c.h", 0},
		{"a.B.<init>", "a.B.<init>", 0},
	} {
		c := with(t, nil, fmt.Sprintf("- {name: it, role: handler, frames: [%q]}", test.pattern))
		var want []string
		if test.depth >= 0 {
			want = []string{fmt.Sprint("it@", test.depth)}
		}
		if got := match(c, graph.UnknownFamily, strings.Fields(test.stack)...).names(); !slices.Equal(got, want) {
			t.Errorf("%q on %q gives %q, want %q", test.pattern, test.stack, got, want)
		}
	}
}

func TestWhereRolesApply(t *testing.T) {
	c := with(t, nil, `
- {name: runtime, role: runtime, frames: [rt.*]}
- {name: library, role: library, frames: [lib.*]}
- {name: idle, role: idle, frames: [lib.next]}
- {name: top, role: idle, top: true, frames: [lib.loop]}
- {name: pool, role: pool-acquire, frames: [lib.borrow, app.borrow], related: [lib.use]}
- {name: worker, role: pool-worker, frames: [lib.work]}
`)
	for stack, want := range map[string][]string{
		"rt.park lib.take lib.next lib.work": {"idle@2", "worker@3"},
		"rt.park app.f lib.next lib.work":    {"worker@3"},
		"rt.park lib.loop":                   {"top@1"},
		"rt.park lib.take lib.loop":          nil,
		"rt.park lib.borrow lib.borrow":      {"pool@1"},
		"rt.park app.borrow app.f":           {"pool@1"},
		"rt.park app.f lib.borrow":           nil,
		"rt.park app.f lib.use":              {"~pool@2"},
		"lib.borrow app.f lib.use":           {"pool@0", "~pool@2"},
	} {
		if got := match(c, graph.UnknownFamily, strings.Fields(stack)...).names(); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", stack, got, want)
		}
	}
}

func TestAllows(t *testing.T) {
	limited := &Entry{Waits: []string{"socket", "read lock"}}
	for wait := range graph.WaitParked + 1 {
		if !new(Entry).Allows(wait) {
			t.Errorf("an entry without waits refuses %s", wait)
		}
		if got, want := limited.Allows(wait), wait == graph.WaitNetwork || wait == graph.WaitReadLock; got != want {
			t.Errorf("Allows(%s) = %t", wait, got)
		}
	}
}

func TestPrecedence(t *testing.T) {
	const borrow = "com.zaxxer.hikari.util.ConcurrentBag.borrow"
	first := with(t, nil, `
- {name: ours, role: application, frames: [org.*]}
- {name: generated, role: plumbing, frames: [org.acme.gen.*]}
- {name: first, role: pool-acquire, frames: [`+borrow+`]}
`)
	second := with(t, first, "- {name: second, role: pool-acquire, frames: ["+borrow+"]}")

	for c, want := range map[*Catalog][]string{
		nil:    {"Hikari pool@0"},
		{}:     {"Hikari pool@0"},
		first:  {"first@0", "Hikari pool@0"},
		second: {"second@0", "first@0", "Hikari pool@0"},
	} {
		if got := match(c, graph.JVM, borrow).names(); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	// A user's broad pattern beats a built-in narrow one; within one catalog the narrow one wins.
	got := match(second, graph.JVM, "org.postgresql.Driver.connect", "org.acme.gen.Stub.call", borrow).origins
	if want := []Role{Application, Plumbing, Library}; !slices.Equal(got, want) {
		t.Errorf("origins are %v, want %v", got, want)
	}
}
