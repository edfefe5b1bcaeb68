package watch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	// maxUnsavedIncidents is the memory in which incidents wait for room on the disk.
	maxUnsavedIncidents = 64 << 20
	// maxKept bounds the folders that the ordinary ends of processes leave.
	maxKept = 100
)

// save writes all that is unsaved or has changed, and reports whether that worked. The ledger is locked.
func (l *ledger) save() (whole bool) {
	whole = true
	for _, i := range slices.Clone(l.incidents) {
		if !slices.Contains(l.incidents, i) {
			continue // It has made room for another.
		}
		if i.unsaved != nil {
			l.saveFolder(i)
		} else if i.changed {
			l.saveRecord(i)
		}
		whole = whole && i.unsaved == nil && !i.changed
	}
	isKept := func(i *incident) bool { return i.parent == keptFolder }
	for kept := l.where(isKept); len(kept) > maxKept; kept = kept[1:] {
		l.delete(kept[0])
	}
	l.makeRoom(0, true) // The limit may be lower than the last watcher's.
	l.boundMemory()
	return whole
}

func (l *ledger) where(test func(*incident) bool) []*incident {
	return slices.DeleteFunc(slices.Clone(l.incidents), func(i *incident) bool { return !test(i) })
}

func (l *ledger) saveFolder(i *incident) {
	isIncident, record := i.parent == incidentsFolder, i.encode()
	size := func() int64 { return i.unsaved.size() + blocks(int64(len(record))) }
	const largestPart = 4 // One incident must not cost all others their dumps.
	if room := l.disk.forIncidents(); size() > room/largestPart && i.unsaved.shed(otherDumpsFolder) || size() > room && !i.AwaitsUpload && i.unsaved.shed(dumpsFolder) {
		l.Log.Warn("leaving out dumps that are too large for --max-disk", "folder", l.folderOf(i))
	}
	if size() > l.disk.forIncidents() || !l.makeRoom(size(), isIncident) {
		return
	}
	content := maps.Clone(i.unsaved)
	content[recordFile] = record
	write := func() error { return l.disk.writeFolder(l.folderOf(i), content, isIncident) }
	if isIncident && l.disk.withReserve(write) == nil || !isIncident && write() == nil {
		i.size, i.unsaved, i.changed = content.size(), nil, false
	}
}

func (l *ledger) saveRecord(i *incident) {
	if _, err := os.Stat(l.folderOf(i)); errors.Is(err, fs.ErrNotExist) {
		i.size, i.changed = 0, false // Its reader has deleted it. The fault is still known until the watcher ends.
		return
	}
	i.changed = l.disk.withReserve(func() error {
		return l.disk.note(l.disk.writeFile(filepath.Join(l.folderOf(i), recordFile), i.encode(), true))
	}) != nil
}

func (l *ledger) used() (size int64) {
	for _, i := range l.incidents {
		size += i.size
	}
	return size
}

// makeRoom deletes, the oldest first, what is only kept. For an incident it goes on to the dumps of others,
// and then to whole incidents that are over. What has yet to be uploaded keeps all that the upload needs.
func (l *ledger) makeRoom(size int64, forIncident bool) bool {
	fits := func() bool { return l.used()+size <= l.disk.forIncidents() }
	free := func(test func(*incident) bool, act func(*incident)) {
		for _, i := range l.where(func(i *incident) bool { return i.size > 0 && test(i) }) {
			if !fits() {
				act(i)
			}
		}
	}
	if fits() {
		return true
	}
	free(func(i *incident) bool { return i.parent == keptFolder }, l.delete)
	if forIncident {
		awaits := func(i *incident) bool { return i.AwaitsUpload && l.Server != nil }
		free(func(*incident) bool { return true }, func(i *incident) { l.deleteDumps(i, otherDumpsFolder) })
		free(func(i *incident) bool { return !awaits(i) }, func(i *incident) { l.deleteDumps(i, dumpsFolder) })
		free(func(i *incident) bool { return !awaits(i) && !i.isFiring() }, l.delete)
	}
	return fits()
}

func (l *ledger) deleteDumps(i *incident, name string) {
	folder := filepath.Join(l.folderOf(i), name)
	if _, err := os.Stat(folder); err == nil {
		l.Log.Warn("deleting dumps to stay within --max-disk", "folder", folder)
		l.disk.remove(folder)
	}
	i.size = sizeOf(l.folderOf(i))
}

func (l *ledger) delete(i *incident) {
	if i.parent == incidentsFolder {
		l.Log.Warn("deleting a resolved incident to stay within --max-disk", "folder", l.folderOf(i))
	}
	l.disk.remove(l.folderOf(i))
	l.incidents = slices.DeleteFunc(l.incidents, func(other *incident) bool { return other == i })
}

// boundMemory gives up what is only kept, and then dumps, but never the report of an incident.
func (l *ledger) boundMemory() {
	unsaved := l.where(func(i *incident) bool { return i.unsaved != nil })
	fits := func() bool {
		size := int64(0)
		for _, i := range unsaved {
			size += i.unsaved.size()
		}
		return size <= maxUnsavedIncidents
	}
	for _, i := range unsaved {
		if i.parent == keptFolder && !fits() {
			i.unsaved = nil
			l.delete(i)
		}
	}
	for _, folder := range []string{otherDumpsFolder, dumpsFolder} {
		for _, i := range unsaved {
			if !fits() && i.unsaved.shed(folder) {
				l.Log.Warn("giving up dumps for which there is room neither on the disk nor in memory", "folder", l.folderOf(i))
			}
		}
	}
}
