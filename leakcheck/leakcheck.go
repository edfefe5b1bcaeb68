// Package leakcheck fails a Go test that leaves goroutines behind, with taskdump's diagnosis of them.
//
// Check one test with [Test], or a whole package with [Main].
package leakcheck

import (
	"fmt"
	"os"
	"testing"
	"time"
)

// defaultPatience is only ever spent in full by a test that fails.
const defaultPatience = 2 * time.Second

// An Option adjusts a check.
type Option func(*check)

// Ignore excuses the goroutines that are in, or were started by, a function whose full name begins
// with prefix, such as "go.opencensus.io/stats/view.(*worker)".
func Ignore(prefix string) Option {
	return func(c *check) { c.ignored = append(c.ignored, prefix) }
}

// Patience sets how long goroutines may take to end. The default is two seconds.
func Patience(limit time.Duration) Option {
	return func(c *check) { c.patience = limit }
}

// Test fails t if goroutines that start after this call outlive it. Call it first, so that the
// check runs after all the test's other cleanups.
//
// The goroutines of tests that run in parallel are not counted. To tell them apart, the test's own
// get the profiler label "leakcheck".
func Test(t testing.TB, options ...Option) {
	t.Helper()
	c, err := begin(options)
	if err != nil {
		t.Fatal(err)
	}
	c.label = claim(t.Name())
	t.Cleanup(func() {
		t.Helper()
		// A failed test may have stopped half way, and its leftovers would only bury the cause.
		if t.Failed() {
			return
		}
		if err := c.end(); err != nil {
			t.Error(err)
		}
	})
}

// Main runs the tests and exits, with a failure if goroutines outlive them. Call it from TestMain.
func Main(m *testing.M, options ...Option) {
	c, err := begin(options)
	if err == nil {
		if status := m.Run(); status != 0 {
			os.Exit(status)
		}
		err = c.end()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
