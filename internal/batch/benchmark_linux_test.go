package batch_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "taskdump/internal/batch/batchtest"
)

// BenchmarkFleet runs the built command on one dump for each of so many instances in 40 services:
//
//	go test ./internal/batch -run '^$' -bench Fleet -benchtime 1x
//
// The dumps are hard links to a few files, so they are read from the page cache.
func BenchmarkFleet(b *testing.B) {
	taskdump := Build(b)
	for _, dumps := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(dumps), func(b *testing.B) {
			root, size := linkFleet(b, dumps)
			for b.Loop() {
				results := b.TempDir()
				measure(b, "batch", taskdump, "batch", root, "--out", results)
				measure(b, "merge", taskdump, "merge", results, "-o", filepath.Join(b.TempDir(), "fleet.json"))
				measure(b, "rerun", taskdump, "batch", root, "--out", results)
				stored, err := os.Stat(filepath.Join(results, "shard-0000-of-0001.jsonl.zst"))
				Must(b, err)
				b.ReportMetric(float64(stored.Size())/float64(dumps), "result-B/dump")
			}
			b.ReportMetric(float64(size)/float64(dumps)/1000, "kB/dump")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func measure(b *testing.B, step string, taskdump Command, args ...string) {
	command, start := exec.Command(string(taskdump), args...), time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	state := command.ProcessState
	b.ReportMetric(time.Since(start).Seconds(), step+"-s")
	b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), step+"-cpu-s")
	b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, step+"-MB")
}

// linkFleet gives half of the services Go dumps, and the others JVM or Kotlin ones. Most have a fault.
func linkFleet(b *testing.B, dumps int) (root string, size int) {
	const (
		services = 40
		goSize   = 200_000
	)
	samples := [][]byte{
		grown(Fixture(b, "go-healthy-series", "goroutine-3.txt.gz"), goSize),
		Fixture(b, "jvm21-executor-per-request", "jstack-3.txt.gz"),
		grown(Fixture(b, "go-leak-one-dump", "goroutine.txt"), goSize),
		Fixture(b, "jvm25-virtual-threads-pooled", "threads-1.json.gz"),
		grown(Fixture(b, "go-contention-dump", "goroutine.txt"), goSize),
		Fixture(b, "kotlin-leak-series", "coroutines-2.txt.gz"),
		grown(Fixture(b, "go-fleet-outlier", "quotes-1/goroutine.txt"), goSize),
		Fixture(b, "jvm25-scopes-leak", "threads-2.json.gz"),
	}
	root, originals := b.TempDir(), b.TempDir()
	for i := range dumps {
		service := i % services
		original, sample := filepath.Join(originals, fmt.Sprint(service)), samples[service%len(samples)]
		if i < services {
			Must(b, os.WriteFile(original, sample, 0o666))
		}
		folder := filepath.Join(root, fmt.Sprintf("service-%d/pod-%d", service, i))
		Must(b, os.MkdirAll(folder, 0o777))
		Must(b, os.Link(original, filepath.Join(folder, "dump-20270103T020000Z.txt")))
		size += len(sample)
	}
	return root, size
}

// grown repeats a dump's goroutines, but for the first, under new ids.
func grown(dump []byte, size int) []byte {
	goroutines := strings.Split(strings.TrimSpace(string(dump)), "\n\n")[1:]
	for i := 0; len(dump) < size; i++ {
		_, rest, _ := strings.Cut(goroutines[i%len(goroutines)], " [")
		dump = fmt.Appendf(dump, "\ngoroutine %d [%s\n", 100_000+i, rest)
	}
	return dump
}
