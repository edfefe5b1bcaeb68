package inspect

import (
	"slices"
	"testing"
	"time"

	"taskdump/graph"
	"taskdump/parse/memory"
)

func TestSecondsCountFromTheCollectionThatFoundTheWait(t *testing.T) {
	for now, want := range map[time.Duration][]graph.Seconds{
		1000 * time.Second: {0, 0, 11, 120},
		0:                  {0, 0, 0, 120}, // A core has no clock.
	} {
		c := newGoroutineReader(&Program{}, 0)
		for _, since := range []time.Duration{0, 989 * time.Second, 970 * time.Second, 860 * time.Second} {
			c.stamps[since], c.notes, c.file.Goroutines = true, append(c.notes, note{since: since}), append(c.file.Goroutines, memory.Goroutine{})
		}
		c.date(now)
		var got []graph.Seconds
		for _, g := range c.file.Goroutines {
			got = append(got, g.Waited)
		}
		if !slices.Equal(got, want) {
			t.Errorf("at %v: got %v, want %v", now, got, want)
		}
	}
}
