package watch

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/internal/capture"
	"taskdump/parse"
)

// A history is thinned to a few snapshots at each of these steps. Those of one step are evenly spaced,
// as the diagnosis needs them to be to tell growth from warm-up.
var steps = [...]time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour}

const (
	mostPoints   = 8 // at each step, and of the newest
	fewestPoints = 3 // that show a trend

	// maxUnsaved is the memory that all histories together may take while the disk is full.
	maxUnsaved = 32 << 20
)

// A snapshot is in memory until it has been saved.
type snapshot struct {
	time   time.Time
	names  []string
	size   int64
	folder string // empty until it is saved
	data   files  // nil from then on
}

func newSnapshot(taken *capture.Snapshot) *snapshot {
	s := &snapshot{time: taken.Time.Round(0).Truncate(time.Millisecond), data: files{}}
	for _, file := range taken.Files {
		s.names, s.data[file.Name] = append(s.names, file.Name), file.Data
	}
	slices.Sort(s.names)
	s.size = s.data.size()
	return s
}

// withoutMeasurements returns a copy without what was measured over a capture, which would be taken for present in a later trend.
func (s *snapshot) withoutMeasurements() *snapshot {
	taken := &capture.Snapshot{Time: s.time}
	for _, name := range s.names {
		if !capture.IsMeasurement(name) {
			taken.Files = append(taken.Files, capture.File{Name: name, Data: s.data[name]})
		}
	}
	return newSnapshot(taken)
}

func (s *snapshot) stamp() string { return s.time.UTC().Format(capture.StampLayout) }

func (s *snapshot) read(name string) ([]byte, error) {
	if s.data != nil {
		return s.data[name], nil
	}
	return os.ReadFile(filepath.Join(s.folder, name))
}

// A series is snapshots of one target, the oldest first.
type series []*snapshot

func (s series) last(n int) series { return s[max(len(s)-n, 0):] }

func (s series) size() (size int64) {
	for _, one := range s {
		size += one.size
	}
	return size
}

// every returns the first snapshot in each of the last periods of a step that have any.
func (s series) every(step time.Duration, points int) (firsts series) {
	for i, one := range s {
		if i == 0 || !samePeriod(s[i-1].time, one.time, step) {
			firsts = append(firsts, one)
		}
	}
	return firsts.last(points)
}

func samePeriod(a, b time.Time, step time.Duration) bool {
	return a.Truncate(step).Equal(b.Truncate(step))
}

// trend is the snapshots at a step, with the newest standing for its period. It is nil if they are too few.
func (s series) trend(step time.Duration) series {
	points := s.every(step, mostPoints)
	if len(points) < fewestPoints {
		return nil
	}
	points[len(points)-1] = s[len(s)-1]
	return points
}

// trends returns those that differ, the shortest step first.
func (s series) trends() (all []series) {
	for _, step := range steps {
		if trend := s.trend(step); trend != nil && (len(all) == 0 || !slices.Equal(trend, all[len(all)-1])) {
			all = append(all, trend)
		}
	}
	return all
}

func (s series) thinned(points int) series {
	kept := slices.Clone(s.last(points))
	for _, step := range steps {
		kept = append(kept, s.every(step, points)...)
	}
	return slices.DeleteFunc(slices.Clone(s), func(one *snapshot) bool { return !slices.Contains(kept, one) })
}

// addTo copies the snapshots into a folder, but for the files that someone has deleted.
func (s series) addTo(content files, folder string) {
	for _, one := range s {
		for _, name := range one.names {
			if data, err := one.read(name); err == nil {
				content[path.Join(folder, one.stamp(), name)] = data
			}
		}
	}
}

func (s series) dumps() files {
	content := files{}
	s.addTo(content, dumpsFolder)
	return content
}

func (f files) parse(ctx context.Context) (*graph.Incident, error) {
	var listed []parse.File
	for _, name := range slices.Sorted(maps.Keys(f)) {
		listed = append(listed, parse.File{Path: name, Folder: path.Dir(name), Found: true})
	}
	return parse.Listed(ctx, listed, func(i int) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f[listed[i].Path])), nil })
}

// A history is a series that is kept in a folder, as far as the disk allows.
type history struct {
	series
	disk   *disk
	folder string
}

func openHistory(d *disk, folder string) *history {
	h := &history{disk: d, folder: folder}
	for _, name := range d.folders(folder) {
		at, err := time.Parse(capture.StampLayout, name)
		if err != nil {
			continue
		}
		s := &snapshot{time: at, folder: filepath.Join(folder, name), size: sizeOf(filepath.Join(folder, name))}
		entries, _ := os.ReadDir(s.folder) // Without them it is a snapshot that shows nothing, and is thinned out in time.
		for _, entry := range entries {
			s.names = append(s.names, entry.Name())
		}
		h.series = append(h.series, s)
	}
	return h
}

// add thins the history until it fits into its room on the disk, and what is unsaved into its room in memory.
func (h *history) add(newest *snapshot, onDisk, inMemory int64) {
	// Those from a future to which the clock had been set would stay the newest.
	all := append(slices.DeleteFunc(slices.Clone(h.series), func(s *snapshot) bool { return !s.time.Before(newest.time) }), newest)
	kept := all.thinned(mostPoints)
	for points := mostPoints - 1; points >= fewestPoints && kept.size() > onDisk; points-- {
		kept = all.thinned(points)
	}
	for len(kept) > fewestPoints && kept.size() > onDisk {
		kept = kept[1:]
	}
	h.keepOnly(kept)

	var unsaved series
	for _, s := range slices.Backward(kept) {
		if s.data == nil {
			continue
		}
		if folder := filepath.Join(h.folder, s.stamp()); len(unsaved) == 0 && h.saved()+s.size <= onDisk && h.disk.writeFolder(folder, s.data, false) == nil {
			s.folder, s.data = folder, nil
		} else if unsaved = append(unsaved, s); len(unsaved) > fewestPoints && unsaved.size() > inMemory {
			h.series = slices.DeleteFunc(slices.Clone(h.series), func(other *snapshot) bool { return other == s })
		}
	}
}

func (h *history) keepOnly(kept series) {
	for _, s := range h.series {
		if s.folder != "" && !slices.Contains(kept, s) {
			h.disk.remove(s.folder)
		}
	}
	h.series = kept
}

// saved returns the bytes that it has on the disk.
func (h *history) saved() (size int64) {
	for _, s := range h.series {
		if s.folder != "" {
			size += s.size
		}
	}
	return size
}
