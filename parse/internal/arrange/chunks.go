package arrange

import (
	"maps"
	"slices"
	"time"

	"taskdump/graph"
)

// chunkSlack is how far the start of a chunk can be from the end of the one before.
const chunkSlack = time.Second

// mergeChunks makes one recording of those that follow each other without a gap, as the files of a
// JFR repository do. Recordings that overlap stay apart, since their waits would count twice.
func mergeChunks(recordings []*graph.Recording) (merged []*graph.Recording) {
	slices.SortStableFunc(recordings, func(a, b *graph.Recording) int { return a.Start.Compare(b.Start) })
	for len(recordings) > 0 {
		n := 1
		for n < len(recordings) && follows(recordings[n-1], recordings[n]) {
			n++
		}
		if n > 1 {
			recordings[0] = concatenate(recordings[:n])
		}
		merged, recordings = append(merged, recordings[0]), recordings[n:]
	}
	return merged
}

func follows(a, b *graph.Recording) bool {
	return !a.Start.IsZero() && a.Window > 0 && len(a.Thresholds) > 0 && len(b.Thresholds) > 0 &&
		b.Start.Sub(a.Start.Add(a.Window)).Abs() <= min(chunkSlack, a.Window/2)
}

func concatenate(chunks []*graph.Recording) *graph.Recording {
	first, last := chunks[0], chunks[len(chunks)-1]
	whole := &graph.Recording{Start: first.Start, Window: last.Start.Add(last.Window).Sub(first.Start), Thresholds: map[graph.Event]time.Duration{}}
	waits := map[graph.WaitKey]int{}
	longest := first
	for _, chunk := range chunks {
		whole.Sources = append(whole.Sources, chunk.Sources...)
		whole.Snapshots = append(whole.Snapshots, chunk.Snapshots...)
		whole.Evidence |= chunk.Evidence
		whole.CPUs, whole.Carriers = max(whole.CPUs, chunk.CPUs), max(whole.Carriers, chunk.Carriers)
		maps.Copy(whole.Thresholds, chunk.Thresholds)
		for _, wait := range chunk.Waits {
			if i, ok := waits[wait.WaitKey]; ok {
				whole.Waits[i].Merge(&wait)
			} else {
				waits[wait.WaitKey], whole.Waits = len(whole.Waits), append(whole.Waits, wait)
			}
		}
		if chunk.Window > longest.Window {
			longest = chunk
		}
	}
	// A task that is open at the end of one file may end in the next, so a sum would invent a leak.
	whole.Lifetimes = longest.Lifetimes
	return whole
}
