package capture

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyCoroutinesAreTakenFromTheLog(t *testing.T) {
	const (
		head   = "Coroutines dump 2027/01/04 11:29:04\n"
		first  = "\nCoroutine StandaloneCoroutine{Active}@1a, state: SUSPENDED\n\tat shop.CartKt.load(Cart.kt:12)\n"
		second = "\nCoroutine StandaloneCoroutine{Active}@2b, state: SUSPENDED\n\tat shop.CartKt.save(Cart.kt:30)\n"
		own    = "java.lang.IllegalStateException: card 4417\n\tat shop.Pay.charge(Pay.kt:9)\n"
	)
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte(own+head+first+own+second+own), privateFile))
	log, err := os.Open(path)
	check(t, err)
	defer log.Close()
	if dump, err := awaitCoroutines(t.Context(), log); err != nil || string(dump) != head+first+second {
		t.Errorf("got %q, %v", dump, err)
	}
}
