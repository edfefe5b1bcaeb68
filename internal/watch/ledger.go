package watch

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// recurrence is how long after it was last seen a fault that comes back is still the same incident.
const recurrence = 12 * time.Hour

// A ledger has all incidents, and decides whether a fault is new.
type ledger struct {
	Config
	disk *disk

	mutex     sync.Mutex
	incidents []*incident       // the oldest first, with those that are only kept
	opened    map[faultSort]int // since the watcher started
	news      chan struct{}     // is closed and replaced when there is something to deliver
}

func openLedger(d *disk, config Config) *ledger {
	l := &ledger{Config: config, disk: d, opened: map[faultSort]int{}, news: make(chan struct{})}
	for _, parent := range []string{incidentsFolder, keptFolder} {
		for _, name := range d.folders(d.path(parent)) {
			r, err := readRecord(d.path(parent, name))
			if err != nil {
				l.Log.Warn("leaving alone a folder that is not known as an incident", "folder", d.path(parent, name), "error", err)
				continue
			}
			l.incidents = append(l.incidents, &incident{record: r, name: name, parent: parent, size: sizeOf(d.path(parent, name))})
		}
	}
	slices.SortStableFunc(l.incidents, func(a, b *incident) int { return a.Time.Compare(b.Time) })
	return l
}

func (l *ledger) announce() {
	close(l.news)
	l.news = make(chan struct{})
}

func (l *ledger) nextNews() <-chan struct{} {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.news
}

// see records the faults that a target has. Those that are new in one diagnosis make one incident.
func (l *ledger) see(t Target, why cause, found []sighting, evidence func(*diagnosis) files) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now, opened := time.Now().UTC(), map[*diagnosis]*incident{}
	for _, s := range found {
		i, known := l.find(t, s, now)
		if known == nil {
			if opened[s.in] == nil {
				opened[s.in] = l.add(newIncident(incidentsFolder, s.in.labelled(t), why, string(s.Kind)+"-"+s.ID, evidence(s.in)))
				opened[s.in].AwaitsUpload = l.Server != nil
			}
			i, known = opened[s.in], s.fault
			i.Faults = append(i.Faults, known)
			l.opened[faultSort{t.Service, s.Kind, s.Severity}]++
			l.Log.Error("incident: "+s.Title, "service", t.Service, "target", t.Name(), "severity", s.Severity, "folder", l.folderOf(i))
		}
		first := *s.fault // known may be that very fault.
		if i.changed = true; known.seen(sighting{&first, s.finding, s.in}, t, now) {
			l.Log.Error("again: "+s.Title, "service", t.Service, "target", t.Name(), "severity", s.Severity, "folder", l.folderOf(i))
		}
	}
	if len(found) > 0 {
		l.save() // before anyone is told, so that the next watcher does not tell them again
		l.announce()
	}
}

// find returns the fault that a sighting is, with its incident, or nil if it is new.
func (l *ledger) find(t Target, s sighting, now time.Time) (*incident, *fault) {
	var candidates []*fault
	owners, release := map[*fault]*incident{}, s.in.labelled(t).Release
	for _, i := range slices.Backward(l.incidents) {
		// That a fault is back in another release is news. Not every dump of a process names its release.
		otherRelease := i.Release != release && i.Release != "" && release != ""
		for _, f := range i.Faults {
			if i.Service == t.Service && (f.isFiring() || !otherRelease && now.Sub(f.LastSeen) < recurrence) {
				candidates, owners[f] = append(candidates, f), i
			}
		}
	}
	known := s.among(candidates)
	return owners[known], known
}

// keep saves dumps that show no fault, although something is wrong or the process has gone.
func (l *ledger) keep(t Target, why cause, evidence files) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	i := l.add(newIncident(keptFolder, t, why, string(why), evidence))
	l.Log.Info("keeping the last dumps", "target", t.Name(), "cause", why, "folder", l.folderOf(i))
	l.save()
}

func (l *ledger) add(i *incident) *incident {
	isTaken := func(other *incident) bool { return other.name == i.name }
	for stem, n := i.name, 2; slices.ContainsFunc(l.incidents, isTaken); n++ {
		i.name = fmt.Sprint(stem, "-", n)
	}
	l.incidents = append(l.incidents, i)
	return i
}

func (l *ledger) folderOf(i *incident) string { return l.disk.path(i.parent, i.name) }

// heldBy returns copies of the faults that a target has.
func (l *ledger) heldBy(t Target) (held []*fault) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for i, f := range l.faults {
		if _, has := f.Targets[t.Key()]; has && i.Service == t.Service {
			held = append(held, &fault{ID: f.ID, Severity: f.Severity, Site: f.Site, Involved: slices.Clone(f.Involved)})
		}
	}
	return held
}

// faults yields each with its incident.
func (l *ledger) faults(yield func(*incident, *fault) bool) {
	for _, i := range l.incidents {
		for _, f := range i.Faults {
			if !yield(i, f) {
				return
			}
		}
	}
}

// update takes a target off the faults that it no longer has, and reports whether there were any.
func (l *ledger) update(t Target, found []sighting) (gone bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	now, present := time.Now().UTC(), map[*fault]bool{}
	for _, s := range found {
		_, known := l.find(t, s, now)
		present[known] = true
	}
	for i, f := range l.faults {
		if !present[f] && f.leftBy(t.Key(), now) {
			i.changed, gone = true, true
		}
	}
	return gone
}

// keepOnly takes off all faults the targets that left while no watcher ran.
func (l *ledger) keepOnly(targets map[string]Target) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for i, f := range l.faults {
		for key := range f.Targets {
			if targets[key].Service != i.Service && f.leftBy(key, time.Now().UTC()) {
				i.changed = true
			}
		}
	}
}

// tidy resolves the faults that have stayed away, and saves what could not be saved before.
func (l *ledger) tidy() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	resolved := false
	for i, f := range l.faults {
		if f.isFiring() && len(f.Targets) == 0 && time.Since(f.LastSeen) >= l.turns(resolveTurns) {
			f.Resolved, i.changed, resolved = time.Now().UTC(), true, true
			l.Log.Info("resolved: "+f.Title, "service", i.Service, "folder", l.folderOf(i))
		}
	}
	if l.save() && !l.disk.isFailing() {
		_ = l.disk.fillReserve() // It is tried again at the next turn.
	}
	if resolved {
		l.announce()
	}
}

// read returns a file or a folder of an incident, wherever that is now.
func (l *ledger) read(incidentName, name string) (files, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	at := slices.IndexFunc(l.incidents, func(i *incident) bool { return i.name == incidentName })
	if at < 0 {
		return nil, fs.ErrNotExist
	} else if l.incidents[at].unsaved == nil {
		return readFiles(l.folderOf(l.incidents[at]), name)
	}
	content := maps.Clone(l.incidents[at].unsaved)
	if maps.DeleteFunc(content, func(path string, _ []byte) bool { return path != name && !strings.HasPrefix(path, name+"/") }); len(content) == 0 {
		return nil, fs.ErrNotExist
	}
	return content, nil
}
