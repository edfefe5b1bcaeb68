package coroutines

import (
	"bytes"
	"slices"

	"taskdump/graph"
)

const (
	timedOutKeyword    = " timed out after "
	uncompletedKeyword = "UncompletedCoroutinesError: "

	maxTimedOutTests = 100
	maxMessage       = 200
)

// parseTimeout reads a line with which CoroutinesTimeout or runTest gives up on a test. Such a
// line is no dump by itself; it only says why the dump beside it was printed.
func parseTimeout(line []byte) *graph.Crash {
	if _, rest, found := bytes.Cut(line, []byte(uncompletedKeyword)); found {
		message, _, _ := bytes.Cut(rest, []byte(","))
		if limit, ok := bytes.CutPrefix(message, []byte("After waiting for ")); ok {
			return timeout(limit)
		}
		return nil
	}
	front, limit, found := bytes.Cut(line, []byte(timedOutKeyword))
	if !found || len(limit) == 0 || limit[0]-'0' > 9 {
		return nil
	}
	if name, ok := bytes.CutPrefix(front, []byte("Test ")); ok {
		crash := timeout(limit)
		crash.Tests = []string{string(name)}
		return crash
	}
	if bytes.HasSuffix(front, []byte("TestTimedOutException: test")) || bytes.HasSuffix(front, []byte("CoroutinesTimeoutException: test")) {
		return timeout(limit)
	}
	return nil
}

func timeout(limit []byte) *graph.Crash {
	return &graph.Crash{Cause: graph.TestTimeout, Message: "test" + timedOutKeyword + string(limit[:min(len(limit), maxMessage)])}
}

// mergeTimeouts keeps the first message and the names of all tests.
func mergeTimeouts(first, next *graph.Crash) *graph.Crash {
	if first == nil {
		return next
	}
	for _, test := range next.Tests {
		if len(first.Tests) < maxTimedOutTests && !slices.Contains(first.Tests, test) {
			first.Tests = append(first.Tests, test)
		}
	}
	return first
}
