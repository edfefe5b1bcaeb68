package capture

import (
	"strings"
	"testing"
)

func TestOnlyCoroutinesAreTakenFromTheLog(t *testing.T) {
	const (
		head   = "Coroutines dump 2027/01/04 11:29:04"
		first  = "\n\nCoroutine StandaloneCoroutine{Active}@1a, state: SUSPENDED\n\tat shop.CartKt.load(Cart.kt:12)"
		second = "\n\nCoroutine StandaloneCoroutine{Active}@2b, state: SUSPENDED\n\tat shop.CartKt.save(Cart.kt:30)"
		own    = "java.lang.IllegalStateException: card (4417)\n\tat shop.Pay.charge(Pay.kt:9)\n"
	)
	for log, want := range map[string]string{
		own + head + first + "\n" + own + second + own: head + first + second + "\n",
		own + head + first: head + first + "\n",
		head:               head + "\n",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			if dump, err := awaitCoroutines(t.Context(), strings.NewReader(log)); err != nil || string(dump) != want {
				t.Errorf("got %q and %v from %q", dump, err, log)
			}
		})
	}
}
