package batch

import (
	"context"
	"fmt"
	"iter"
	"testing"
	"time"

	"taskdump/internal/bucket"
)

// A listing is a store of so many made-up keys: three nights of each instance.
type listing struct {
	bucket.Store
	keys int
}

func (l listing) List(context.Context, string) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		for i := 0; i < l.keys && yield(bucket.Object{Key: fmt.Sprintf("night-%d/%0200d/dump.txt", i*3/l.keys, i%(l.keys/3))}, nil); i++ {
		}
	}
}

func TestLongListingWaitsOnDiskAndComesBackInOrder(t *testing.T) {
	const keys = 12_000
	pattern, _ := ParsePattern("*/{instance}")
	files, err := takeInventory(t.Context(), listing{keys: keys}, "", &Options{Pattern: pattern, Shard: Whole, Progress: func(Progress) {}})
	if err != nil {
		t.Fatal(err)
	}
	defer files.spill.close()
	if files.spill.size == 0 {
		t.Fatal("nothing was spilt")
	}
	var last digest
	instances := 0
	for instance, err := range files.instances() {
		if err != nil || len(instance) != 3 || instance[0].hash <= last {
			t.Fatalf("after %v: %v, %v", last, instance, err)
		}
		last, instances = instance[0].hash, instances+1
	}
	if instances != keys/3 {
		t.Errorf("%d instances", instances)
	}
}

func TestSplitSeries(t *testing.T) {
	every := func(step time.Duration, count int) (keys []string) {
		for i := range count {
			keys = append(keys, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(i)*step).Format("p/20060102T150405.txt"))
		}
		return keys
	}
	for name, c := range map[string]struct {
		keys []string
		want string
	}{
		"no times":            {[]string{"p/1.txt", "p/2.txt"}, "[2]"},
		"over midnight":       {[]string{"2027-01-01/p/20270101T235950.txt", "2027-01-02/p/20270102T000010.txt"}, "[2]"},
		"two nights":          {[]string{"p/2027-01-01/1.txt", "p/2027-01-01/2.txt", "p/2027-01-02/1.txt"}, "[2 1]"},
		"a file with no time": {[]string{"p/20270101T140000.txt", "p/20270102T140000.txt", "p/mutex.txt"}, "[1 2]"},
		"one with a date":     {[]string{"2027-01-01/p/20270101T140000.txt", "2027-01-01/p/mutex.txt"}, "[2]"},
		"every hour":          {every(time.Hour, 50), "[24 24 2]"},
		"every second":        {every(time.Second, 2500), "[1000 1000 500]"},
	} {
		files := make([]file, len(c.keys))
		for i, key := range c.keys {
			files[i].key = key
			files[i].locate(Pattern{})
		}
		var sizes []int
		for _, s := range splitSeries(files, DefaultGap) {
			sizes = append(sizes, len(s))
		}
		if fmt.Sprint(sizes) != c.want {
			t.Errorf("%s: %v, want %s", name, sizes, c.want)
		}
	}
	endless := splitSeries(make([]file, maxSeries+1), DefaultGap)
	if len(endless) != 1 || endless[0][0].problem == "" {
		t.Error("thousands of files without a time were taken for a series")
	}
}
