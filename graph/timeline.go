package graph

import (
	"math/bits"
	"time"
)

const (
	timelineBuckets = 64
	finestBucket    = 1 << 27 // nanoseconds, about an eighth of a second
)

// A Timeline spreads waiting time over at most 64 buckets of equal width. It doubles the width as
// it grows, so it needs to know neither the window nor the order of events in advance.
type Timeline struct {
	Width time.Duration   // a power of two
	First int64           // Busy[0] starts at First × Width after the Unix epoch
	Busy  []time.Duration // the waiting time in each bucket, summed over tasks
}

// Add records a wait.
func (t *Timeline) Add(start time.Time, length time.Duration) {
	from := start.UnixNano()
	to := from + int64(length)
	if from < 0 || to <= from {
		return
	}
	// This runs for every event of a recording, and nearly all lie within one known bucket.
	if at := uint64(t.bucket(from) - t.First); at < uint64(len(t.Busy)) && from^(to-1) < int64(t.Width) {
		t.Busy[at] += length
		return
	}
	t.cover(from, to-1)
	for bucket := t.bucket(from); from < to; bucket++ {
		part := min(to, (bucket+1)*int64(t.Width)) - from
		t.Busy[bucket-t.First] += time.Duration(part)
		from += part
	}
}

func (t *Timeline) bucket(at int64) int64 { return at >> (bits.TrailingZeros64(uint64(t.Width)) % 64) }

// Merge adds the waits of other.
func (t *Timeline) Merge(other Timeline) {
	for i, busy := range other.Busy {
		at := (other.First + int64(i)) * int64(other.Width)
		t.cover(at, at)
		for t.Width < other.Width {
			t.coarsen()
		}
		t.Busy[t.bucket(at)-t.First] += busy
	}
}

// Cover widens the timeline, if need be, to span from and to.
func (t *Timeline) Cover(from, to time.Time) { t.cover(from.UnixNano(), to.UnixNano()) }

// cover makes room for the instants from and to, both included.
func (t *Timeline) cover(from, to int64) {
	if len(t.Busy) == 0 {
		t.Width, t.First, t.Busy = finestBucket, from/finestBucket, []time.Duration{0}
	}
	for {
		end := t.First + int64(len(t.Busy))
		first, last := min(t.First, t.bucket(from)), max(end-1, t.bucket(to))
		if last-first >= timelineBuckets {
			t.coarsen()
			continue
		}
		if count := int(last + 1 - first); count > cap(t.Busy) {
			t.Busy = append(make([]time.Duration, 0, min(4*count, timelineBuckets)), t.Busy...)
		}
		had, shift := len(t.Busy), int(t.First-first)
		t.First, t.Busy = first, t.Busy[:last+1-first]
		copy(t.Busy[shift:], t.Busy[:had])
		clear(t.Busy[:shift])
		clear(t.Busy[shift+had:])
		return
	}
}

func (t *Timeline) coarsen() {
	first := t.First / 2
	for i, part := range t.Busy {
		t.Busy[i] = 0
		t.Busy[(t.First+int64(i))/2-first] += part
	}
	t.Width, t.First, t.Busy = t.Width*2, first, t.Busy[:(t.First+int64(len(t.Busy))-1)/2-first+1]
}
