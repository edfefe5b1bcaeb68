package leakcheck_test

import (
	"testing"

	"taskdump/leakcheck"
)

func ExampleTest() {
	_ = func(t *testing.T) {
		leakcheck.Test(t, leakcheck.Ignore("go.opencensus.io/stats/view.(*worker)"))
		// The test follows.
	}
}
