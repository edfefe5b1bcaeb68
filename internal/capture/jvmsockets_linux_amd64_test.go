//go:build jdk

package capture

import (
	"regexp"
	"testing"

	"taskdump/parse"
	"taskdump/report"
)

func TestJVMSockets(t *testing.T) {
	eachJDK(t, func(t *testing.T, h home) {
		result := captureOne(t, pidTarget(t, h.service(t, "sockets").Pid), quick(1))
		check(t, result.Err)
		incident, err := parse.Paths(t.Context(), []string{result.Folder}, nil)
		check(t, err)
		tasks, got := report.Analyze(incident, report.Options{Detail: true}).Processes[0].Detail.Tasks, map[string]string{}
		for i, target := range tasks.Targets {
			got[tasks.Name(i)] = target
		}
		for name, want := range map[string]string{
			"caller":   `^waits for 127.0.0.1:\d+, with no time-out$`,
			"acceptor": `^waits for the client 127.0.0.1:\d+, with a time-out of (59|1 h|60)`,
		} {
			if !regexp.MustCompile(want).MatchString(got[name]) || len(got) != 2 {
				t.Errorf("got %q, want %s to match %s", got, name, want)
			}
		}
	})
}
