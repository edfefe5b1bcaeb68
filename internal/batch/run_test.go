package batch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"taskdump/internal/batch"
	. "taskdump/internal/batch/batchtest"
	"taskdump/internal/bucket"
	"taskdump/report"
)

func shard(index, count int) batch.Options {
	return batch.Options{Shard: batch.Shard{Index: index, Count: count}}
}

func TestAnyShardingMergesToTheSameBytes(t *testing.T) {
	files := Fleet(t, 18)
	for i := 1; i <= 3; i++ {
		files[fmt.Sprintf("20270101T02000%d/exports/pod/g.txt", i)] = queue(100 * i)
	}
	j := newJob(t, files)
	j.run(batch.Options{})
	want := j.json()
	contains(t, want, `"growth"`)
	for _, count := range []int{2, 5, 40} { // The results of the earlier counts stay in the folder.
		seen := 0
		for index := count - 1; index >= 0; index-- {
			seen += j.run(shard(index, count)).Files
		}
		j.run(shard(1, count))
		equal(t, "files in all shards", seen, len(files))
		equal(t, fmt.Sprint(count, " shards"), j.json(), want)
	}
}

func TestAShardRunByTwinsAtOnce(t *testing.T) {
	j := newJob(t, Fleet(t, 60))
	var twins sync.WaitGroup
	for range 3 {
		twins.Go(func() {
			if _, err := batch.Run(t.Context(), store(t, j.root), store(t, j.out), batch.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	twins.Wait()
	alone := job{t, j.root, t.TempDir()}
	alone.run(batch.Options{})
	equal(t, "report", j.json(), alone.json())
}

func TestOnlyWhatChangedIsRedone(t *testing.T) {
	files := Fleet(t, 6)
	j := newJob(t, files)
	redone := func(options batch.Options) int {
		done := j.run(options)
		return done.Done - done.Reused
	}
	equal(t, "at first", redone(batch.Options{}), len(files))
	equal(t, "again", redone(batch.Options{}), 0)

	touched := filepath.Join(j.root, "quotes/quotes-2/2027-01-01/goroutine.txt")
	Must(t, os.Chtimes(touched, time.Time{}, time.Unix(1e9, 0)))
	Files{"quotes/quotes-1/2027-01-02/goroutine.txt": files["quotes/quotes-3/2027-01-02/goroutine.txt"]}.Write(t, j.root)
	Must(t, os.RemoveAll(filepath.Join(j.root, "wallet")))
	equal(t, "after changes", redone(batch.Options{}), 2)
	r := j.merge()
	equal(t, "findings", len(r.Findings), 1)
	equal(t, "instances", r.Findings[0].InstanceCount, 2)

	for name, options := range map[string]batch.Options{
		"build": {Build: "next"}, "catalog": {Catalogs: []string{"entries: []"}}, "gap": {Gap: time.Hour},
		"app": {Analysis: report.Options{App: []string{"main."}}}, "redact": {Analysis: report.Options{Redact: true}},
	} {
		j.run(batch.Options{})
		equal(t, "with another "+name, redone(options), len(files)-1)
	}
}

func TestAReadErrorIsListedAndTriedAgain(t *testing.T) {
	j := newJob(t, Fleet(t, 3))
	flaky := &spy{Store: store(t, j.root), before: func(key string) error {
		if strings.HasPrefix(key, "wallet/") {
			return errors.New("connection reset")
		}
		return nil
	}}
	done, err := batch.Run(t.Context(), flaky, store(t, j.out), batch.Options{})
	Must(t, err)
	equal(t, "to be tried again", done.Retry, 1)
	contains(t, j.json(), "wallet/wallet-0/jstack.txt", "cannot be read: connection reset")
	done = j.run(batch.Options{})
	equal(t, "redone, which the corrupt dump is not", done.Done-done.Reused, 1)
	equal(t, "kind", j.merge().Findings[0].Kind, "deadlock")
}

// A dying store takes no more writes once it has had a checkpoint, as if its writer were killed then.
type dying struct {
	bucket.Store
	dead chan struct{}
}

func (d dying) Put(ctx context.Context, key string, content *io.SectionReader) error {
	select {
	case <-d.dead:
		return errors.New("killed")
	default:
	}
	if strings.HasPrefix(key, "checkpoints/") {
		defer close(d.dead)
	}
	return d.Store.Put(ctx, key, content)
}

func TestAStoppedRunResumes(t *testing.T) {
	const stopAt = 10
	for name, stop := range map[string]func(job, *spy) error{
		"interrupted": func(j job, root *spy) error {
			ctx, cancel := context.WithCancel(j.Context())
			defer cancel()
			opened := 0
			root.before = func(string) error {
				if opened++; opened > stopAt {
					cancel()
				}
				return ctx.Err()
			}
			_, err := batch.Run(ctx, root, store(j.T, j.out), batch.Options{Jobs: 1})
			return err
		},
		"killed": func(j job, root *spy) error {
			results, opened := dying{store(j.T, j.out), make(chan struct{})}, 0
			root.before = func(string) error {
				if opened++; opened > stopAt {
					<-results.dead
				}
				return nil
			}
			_, err := batch.Run(j.Context(), root, results, batch.Options{Jobs: 1})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, Fleet(t, 12))
			if stop(j, &spy{Store: store(t, j.root)}) == nil {
				t.Fatal("the run went through")
			}
			j.refusesMerge("shard 0/1 is missing", "not finished")
			if done := j.run(batch.Options{}); done.Reused == 0 || done.Reused > stopAt || name == "interrupted" && done.Reused < stopAt-1 {
				t.Errorf("%d of the %d finished files were reused", done.Reused, stopAt)
			}
			whole := job{t, j.root, t.TempDir()}
			whole.run(batch.Options{})
			equal(t, "report", j.json(), whole.json())
			left, _ := filepath.Glob(filepath.Join(j.out, "checkpoints/*/*"))
			equal(t, "checkpoints left", len(left), 0)
		})
	}
}

func TestStaleShardsAreMissing(t *testing.T) {
	j := newJob(t, Fleet(t, 12))
	j.refusesMerge("holds no results")
	j.run(batch.Options{})
	j.run(shard(1, 3))
	j.refusesMerge("shards 0/3, 2/3 are missing")
	j.run(shard(0, 3))
	j.run(shard(2, 3))
	j.merge()

	other := shard(0, 3)
	other.Gap = time.Hour
	j.run(other)
	j.refusesMerge("shards 1/3, 2/3 are missing", "other options")

	Fleet(t, 24).Write(t, j.root)
	j.run(shard(0, 3))
	j.refusesMerge("shards 1/3, 2/3 are missing", "changed")

	// Dumps keep arriving while the shards of one named run start.
	for index := range 3 {
		Fleet(t, 30+6*index).Write(t, j.root)
		named := shard(index, 3)
		named.Run = "monday"
		j.run(named)
	}
	j.merge()
	named := shard(2, 3)
	named.Run = "tuesday"
	j.run(named)
	j.refusesMerge("shards 0/3, 1/3 are missing")
}

func TestWhereResultsMayGo(t *testing.T) {
	files := Fleet(t, 3)
	j := newJob(t, files)
	j.out = filepath.Join(j.root, "quotes/results")
	j.run(batch.Options{})
	equal(t, "files reused with the results inside the root", j.run(batch.Options{}).Reused, len(files))
	equal(t, "inputs", j.merge().Fleet.Inputs.Total(), len(files))

	for _, c := range []struct{ root, out, want string }{
		{j.root, j.root, "a folder of their own"},
		{files.Write(t, t.TempDir()), j.out, "holds the results of " + j.root},
		{t.TempDir(), t.TempDir(), "holds no files"},
		{filepath.Join(j.root, "absent"), t.TempDir(), "absent"},
	} {
		_, err := batch.Run(t.Context(), store(t, c.root), store(t, c.out), batch.Options{})
		contains(t, fmt.Sprint(err), c.want)
	}
	j.merge()
}

func TestADamagedResultIsRefusedAndMended(t *testing.T) {
	j := newJob(t, Fleet(t, 6))
	j.run(batch.Options{})
	want, name := j.json(), filepath.Join(j.out, "shard-0000-of-0001.jsonl.zst")
	whole, err := os.ReadFile(name)
	Must(t, err)
	flipped := []byte(string(whole))
	flipped[len(whole)*3/4] ^= 1
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-1], flipped} {
		Must(t, os.WriteFile(name, damaged, 0o666))
		j.refusesMerge("shard 0/1 cannot be read")
		j.run(batch.Options{})
		equal(t, "report", j.json(), want)
	}
}
