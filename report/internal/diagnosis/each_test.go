package diagnosis

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPanicInParallelWorkReachesTheCaller(t *testing.T) {
	defer func() {
		if bug := fmt.Sprint(recover()); !strings.HasPrefix(bug, "a bug") || !strings.Contains(bug, "each_test.go") {
			t.Errorf("recovered %q, want the cause and its stack", bug)
		}
	}()
	inParallel(8, func(i int) {
		if i == 5 {
			panic("a bug")
		}
	})
}
