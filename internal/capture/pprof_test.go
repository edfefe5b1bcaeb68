package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/report"
)

func TestGoFaultsAreFound(t *testing.T) {
	for _, c := range []struct{ fault, site string }{{"deadlock", "deposit"}, {"leak", "main.quote"}, {"contention", "audit"}} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			address, _ := goService(t, c.fault)
			options := quick(3)
			options.Interval = time.Second
			result := captureOne(t, urlTarget(t, address), options)
			check(t, result.Err)
			found := analyze(t, result.Folder)
			wantFirst(t, found, c.fault, c.site)
			recordings := found.Processes[0].Recordings
			if profiled := c.fault == "contention"; profiled != (len(recordings) == 1) {
				t.Errorf("got %d recordings, and the mutex profile is on: %t", len(recordings), profiled)
			}
		})
	}
}

func TestStopKeepsTheDelayProfile(t *testing.T) {
	t.Parallel()
	address, _ := goService(t, "contention")
	stop := make(chan struct{})
	options := Options{Count: 2, Interval: time.Hour, Timeout: patience, Stop: stop}
	options.Say = func(string, string) { time.AfterFunc(2*time.Second, func() { close(stop) }) } // Only the first dump is announced.
	wantFiles(t, captureOne(t, urlTarget(t, address), options).Folder, fullDumpFile, "mutex.pb.gz")
}

// Replicas look alike, so only the layout can tell them apart.
func TestLayoutGivesAFleetOfTimedSeries(t *testing.T) {
	a, _ := goService(t, "10")
	b, _ := goService(t, "10")
	dir, began := filepath.Join(t.TempDir(), "incident"), time.Now().Truncate(time.Millisecond)
	targets := []Target{urlTarget(t, a), urlTarget(t, b)}
	_, err := Run(t.Context(), targets, dir, quick(2))
	check(t, err)
	first := map[string]string{}
	for _, file := range files(t, dir) {
		content, err := os.ReadFile(file)
		check(t, err)
		first[file] = string(content)
	}

	_, err = Run(t.Context(), targets, dir, quick(1))
	check(t, err)
	for file, content := range first {
		if now, _ := os.ReadFile(file); string(now) != content {
			t.Errorf("the second capture changed %s", file)
		}
	}
	processes := analyze(t, dir).Processes
	if len(processes) != 2 {
		t.Fatalf("got %d processes", len(processes))
	}
	for _, p := range processes {
		if len(p.Snapshots) != 3 || p.Snapshots[0].Time.Before(began) || p.Snapshots[1].Time.Sub(p.Snapshots[0].Time) < 190*time.Millisecond {
			t.Errorf("%s has snapshots %v", p.Name, p.Snapshots)
		}
	}
}

func TestLargeGoProcessIsNotStopped(t *testing.T) {
	address, _ := goService(t, strconv.Itoa(maxFullDump))
	var said notices
	options := quick(2)
	options.Say = said.say
	result := captureOne(t, urlTarget(t, address), options)
	check(t, result.Err)
	wantFiles(t, result.Folder, "goroutine.pb.gz", "goroutine.pb.gz")
	if tasks := analyze(t, result.Folder).Processes[0].Tasks; tasks <= maxFullDump || !strings.Contains(said.String(), "--full") {
		t.Errorf("got %d tasks, and was told: %s", tasks, &said)
	}

	options.Full, options.Count = true, 1
	wantFiles(t, captureOne(t, urlTarget(t, address), options).Folder, fullDumpFile)
}

func TestReadKeepsNothingAndNamesTargets(t *testing.T) {
	address, _ := goService(t, "deadlock")
	absent := serve(t, nil)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	targets := []Target{urlTarget(t, "http://ann:secret@"+address+"/debug/pprof/?key=secret"), urlTarget(t, absent.URL)}
	incident, err := Read(t.Context(), targets, quick(2))
	check(t, err)

	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	if len(incident.Processes) != 1 || incident.Processes[0].Name != address {
		t.Fatalf("got processes %v", incident.Processes)
	}
	if last := incident.Inputs[len(incident.Inputs)-1]; last.Status != graph.Failed || !last.Named || last.Path != targets[1].name {
		t.Errorf("the target that gave nothing is %+v", last)
	}
	result := report.Analyze(incident, report.Options{})
	wantFirst(t, result, "deadlock", "deposit")
	if target := incident.Processes[0].Target; target != "http://"+address {
		t.Errorf("advice would name %q", target)
	}
	if text := fmt.Sprint(result.Inputs, result.Processes); strings.Contains(text, "secret") || strings.Contains(text, temp) {
		t.Errorf("the report holds %s", text)
	}
}
