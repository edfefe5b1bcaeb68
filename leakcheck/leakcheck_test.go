package leakcheck_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/leakcheck"
)

// A recorder stands in for a test, so that its failure can be looked at.
type recorder struct {
	testing.TB
	cleanup func()
	failure string
}

func (r *recorder) Cleanup(f func())  { r.cleanup = f }
func (r *recorder) Error(args ...any) { r.failure = fmt.Sprint(args...) }

var impatient = leakcheck.Patience(50 * time.Millisecond)

func failureOf(t *testing.T, body func(), options ...leakcheck.Option) string {
	r := &recorder{TB: t}
	leakcheck.Test(r, options...)
	body()
	r.cleanup()
	return r.failure
}

func deliver(results chan<- int) { results <- 1 }

// abandon starts senders that nobody receives from until the test ends.
func abandon(t *testing.T, count int) {
	results := make(chan int)
	for range count {
		go deliver(results)
		t.Cleanup(func() { <-results })
	}
}

func TestALeakFailsWithItsDiagnosis(t *testing.T) {
	failure := failureOf(t, func() { abandon(t, 3) }, leakcheck.Patience(time.Second))
	for _, want := range []string{"3 goroutines outlived the tests, in leakcheck_test.deliver", "channel send", "created by taskdump/leakcheck_test.abandon"} {
		if !strings.Contains(failure, want) {
			t.Errorf("no %q in:\n%s", want, failure)
		}
	}
}

func TestWaitersBehindAHeldLockAreItsVictims(t *testing.T) {
	var mu sync.Mutex
	done, locked := make(chan struct{}), make(chan struct{})
	defer close(done)
	flush := func(first bool) {
		mu.Lock()
		defer mu.Unlock()
		if first {
			close(locked)
			<-done
		}
	}
	failure := failureOf(t, func() {
		go flush(true)
		<-locked
		for range 20 {
			go flush(false)
		}
	}, leakcheck.Patience(time.Second))
	if !strings.Contains(failure, "left behind: 21") || strings.Count(failure, "WARNING")+strings.Count(failure, "CRITICAL") != 1 {
		t.Errorf("want one finding for 21 goroutines:\n%s", failure)
	}
}

func TestWhatIsNoLeakPasses(t *testing.T) {
	abandon(t, 2) // These are older than the checks.
	for name, failure := range map[string]string{
		"nothing":  failureOf(t, func() {}, impatient),
		"ending":   failureOf(t, func() { go time.Sleep(100 * time.Millisecond) }, leakcheck.Patience(time.Minute)),
		"function": failureOf(t, func() { abandon(t, 1) }, leakcheck.Ignore("taskdump/leakcheck_test.deliver")),
		"creator":  failureOf(t, func() { abandon(t, 1) }, leakcheck.Ignore("taskdump/leakcheck_test.abandon")),
		"signals":  failureOf(t, func() { c := make(chan os.Signal, 1); signal.Notify(c, os.Interrupt); signal.Stop(c) }),
	} {
		if failure != "" {
			t.Errorf("%s: %s", name, failure)
		}
	}
}

func TestAnotherRunningTestIsNotBlamed(t *testing.T) {
	begun, leaked, checked := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var both sync.WaitGroup
	both.Go(func() {
		t.Run("other", func(t *testing.T) {
			<-begun
			abandon(t, 2)
			close(leaked)
			<-checked
		})
	})
	t.Run("checked", func(t *testing.T) {
		defer close(checked)
		if failure := failureOf(t, func() { close(begun); <-leaked }, impatient); failure != "" {
			t.Error(failure)
		}
	})
	both.Wait()
}

func TestAGoroutineWhoseCreatorHasEndedIsBlamedOnItsOwnTest(t *testing.T) {
	orphan := func(t *testing.T, count int) {
		var creator sync.WaitGroup
		creator.Go(func() { abandon(t, count) })
		creator.Wait()
	}
	for _, own := range []int{0, 3} {
		begun, leaked, checked := make(chan struct{}), make(chan struct{}), make(chan struct{})
		var both sync.WaitGroup
		both.Go(func() {
			t.Run("other", func(t *testing.T) {
				<-begun
				orphan(t, 2)
				close(leaked)
				<-checked
			})
		})
		t.Run("checked", func(t *testing.T) {
			defer close(checked)
			failure := failureOf(t, func() { close(begun); orphan(t, own); <-leaked }, leakcheck.Patience(time.Second))
			if (failure == "") != (own == 0) || own > 0 && !strings.Contains(failure, "3 goroutines outlived") {
				t.Errorf("with %d of its own: %s", own, failure)
			}
		})
		both.Wait()
	}
}

func TestMainChecksAWholePackage(t *testing.T) {
	for test, want := range map[string]string{"Tidy": "ok", "Leaky": "1 goroutine outlived the tests, in leaky.TestLeaky", "Failing": "--- FAIL"} {
		output, err := exec.Command("go", "test", "-run", test, "./testdata/leaky").CombinedOutput()
		if (err == nil) != (test == "Tidy") || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v, want %q in:\n%s", test, err, want, output)
		}
	}
}

// Every module that the package imports from becomes a requirement of a user's.
func TestItNeedsFewModules(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	allowed := []string{"taskdump", "github.com/cespare/xxhash/v2", "github.com/dustin/go-humanize", "go.yaml.in/yaml/v3", "golang.org/x/sync", "golang.org/x/text"}
	for _, module := range slices.Compact(slices.Sorted(strings.FieldsSeq(string(output)))) {
		if !slices.Contains(allowed, module) {
			t.Errorf("leakcheck needs %s", module)
		}
	}
}
