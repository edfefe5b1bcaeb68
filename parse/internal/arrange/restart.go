package arrange

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"taskdump/identity"
)

// findRestarts makes one instance of the clusters of a place that are named alike and follow each other.
func findRestarts(clusters []*cluster) []*instance {
	var instances []*instance
	for _, alike := range groupBy(clusters, func(c *cluster) subject {
		return subject{folder: c.files[0].subject.folder, name: c.files[0].subject.name}
	}) {
		timed := sortInTime(alike)
		var last *instance
		for i, c := range alike {
			if i > 0 {
				if sentence := restartBetween(alike[i-1], c, timed, len(last.clusters) > 1); sentence != "" {
					last.clusters, last.restarts = append(last.clusters, c), append(last.restarts, sentence)
					continue
				}
			}
			last = &instance{clusters: []*cluster{c}}
			instances = append(instances, last)
		}
	}
	return instances
}

// groupBy keeps the order of the items, and orders the groups by their first.
func groupBy[Key comparable, Item any](items []Item, keyOf func(Item) Key) [][]Item {
	var groups [][]Item
	places := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// sortInTime goes by times if all clusters have them, and says so. Otherwise it goes by names.
func sortInTime(clusters []*cluster) (timed bool) {
	timed = !slices.ContainsFunc(clusters, func(c *cluster) bool { return c.from.IsZero() })
	slices.SortFunc(clusters, func(a, b *cluster) int {
		if timed && !a.from.Equal(b.from) {
			return a.from.Compare(b.from)
		}
		return cmp.Or(a.firstFile().Compare(b.firstFile().Name), cmp.Compare(a.serial, b.serial))
	})
	return timed
}

func (c *cluster) firstFile() *file { return c.series[0].first.in }

func (c *cluster) lastFile() *file { return c.series[0].latest.in }

// endsBefore reports whether all of c's dumps were taken before next's.
func (c *cluster) endsBefore(next *cluster, timed bool) bool {
	if timed {
		return !c.until.After(next.from)
	}
	return c.lastFile().Compare(next.firstFile().Name) <= 0
}

// restartBetween says that next is the run after c, and why. It is empty if they may as well have run side by side.
func restartBetween(c, next *cluster, timed, hasRestarted bool) string {
	const quickestRestart = 3 * time.Second // Dumps that are closer come from a loop over processes.
	last, first := c.lastFile(), next.firstFile()
	conflict := c.conflict(next)
	if !conflict.MayBeRestart() || !c.endsBefore(next, timed) || differ(last.Ordinal, first.Ordinal) && !c.counted && !next.counted {
		return ""
	}
	oneFile, started := last.Path == first.Path, next.series[0].first.Started()
	sure := false
	switch {
	case !oneFile && !last.CountsOnTo(first.Name):
		return ""
	case c.process.Crash != nil:
		conflict, sure = identity.Crashed, oneFile
	case timed && !started.IsZero():
		if sure = started.After(c.until.Add(-time.Second)); !sure { // Dumps print whole seconds.
			return ""
		}
	case timed && next.from.Sub(c.until) < quickestRestart && !first.Time.After(last.Time.Time):
		return ""
	case !oneFile && !hasRestarted && len(c.files)+len(next.files) == 2 && !first.Time.After(last.Time.Time):
		return "" // The number in a name can be a pid.
	}
	where := "before " + shortPath(first, last)
	if oneFile {
		where = "within " + path.Base(first.Path)
	}
	if !sure {
		where += ", unless that is another instance"
	}
	return fmt.Sprintf("It restarted %s: %s. Each run is judged alone.", where, conflict)
}

// shortPath returns f's path without the folders that the other's has too.
func shortPath(f, other *file) string {
	shared := f.Path[:commonPrefix(f.Path, other.Path)]
	return f.Path[strings.LastIndexByte(shared, '/')+1:]
}
