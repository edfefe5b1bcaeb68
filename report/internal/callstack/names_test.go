package callstack_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
)

func TestNamesAreTheSameInEveryBuild(t *testing.T) {
	for _, c := range []struct {
		family                            graph.Family
		function, enclosing, owner, short string
	}{
		{graph.Go, "main.serve", "main.serve", "", "main.serve"},
		{graph.Go, "main.serve.func2.1", "main.serve", "", "main.serve"},
		{graph.Go, "main.sha256", "main.sha256", "", "main.sha256"},
		{graph.Go, "a.io/b/cart.(*Store).Load.gowrap1", "a.io/b/cart.(*Store).Load", "a.io/b/cart.Store", "Store.Load"},
		{graph.Go, "a.io/b/cart.Store.Each-range1", "a.io/b/cart.Store.Each", "a.io/b/cart.Store", "Store.Each"},
		{graph.Go, "cart.(*Pool[...]).Get-fm", "cart.(*Pool[...]).Get", "cart.Pool", "Pool.Get"},
		{graph.JVM, "a.b.Cart.add", "a.b.Cart.add", "a.b.Cart", "Cart.add"},
		{graph.JVM, "a.b.Cart.lambda$add$3", "a.b.Cart.add", "a.b.Cart", "Cart.add"},
		{graph.JVM, "a.b.Cart$2.run", "a.b.Cart.run", "a.b.Cart", "Cart.run"},
		{graph.JVM, "a.b.Cart$load$1$2.invokeSuspend", "a.b.Cart.load", "a.b.Cart", "Cart.load"},
		{graph.JVM, "a.b.Cart$Companion.open$default", "a.b.Cart$Companion.open", "a.b.Cart", "Cart$Companion.open"},
	} {
		got := [...]string{callstack.Enclosing(c.family, c.function), callstack.Owner(c.family, callstack.Enclosing(c.family, c.function)), callstack.Short(c.family, c.function)}
		if want := [...]string{c.enclosing, c.owner, c.short}; got != want {
			t.Errorf("%s: got %q, want %q", c.function, got, want)
		}
	}
}
