package arrange

import (
	"cmp"
	"slices"

	"taskdump/identity"
)

type placeKey struct{ folder, writer string }

// A place is the dumps that are one process unless their names or their content say otherwise.
type place struct {
	mergedInto *place

	// Dumps wait, so that those that can tell processes apart go first and the others choose among them.
	pending      []*cluster
	pendingTasks int

	clusters  []*cluster
	byKey     index[identity.Key]
	bySubject index[subject]
	byTime    index[tag]
}

// Each dump that waits has symbols of its own, and all its tasks.
const (
	maxPending      = 256
	maxPendingTasks = maxListedTasks / 4
)

func (p *place) add(c *cluster) {
	p.pending = append(p.pending, c)
	if p.pendingTasks += c.listed; len(p.pending) >= maxPending || p.pendingTasks >= maxPendingTasks {
		p.assignPending((*cluster).near)
	}
}

// merge takes over another place, with all that will come to it.
func (p *place) merge(other *place) {
	if other != p {
		p.pending = slices.Concat(p.pending, other.clusters, other.pending)
		*other = place{mergedInto: p}
	}
}

// close settles all dumps. A format that has found no company near it then takes any that it fits.
func (p *place) close() {
	p.assignPending((*cluster).near)
	if slices.ContainsFunc(p.clusters, func(c *cluster) bool { return len(c.series) > 1 || !c.sharesFormat(p.clusters[0]) }) {
		*p = place{pending: p.clusters}
		for _, c := range p.pending {
			c.apartBecause = ""
		}
		p.assignPending(func(_, _ *cluster) bool { return true })
	}
}

// assignPending finds a cluster for each dump that waits, among the clusters that suit it.
func (p *place) assignPending(suits func(target, c *cluster) bool) {
	slices.SortStableFunc(p.pending, func(a, b *cluster) int {
		return cmp.Or(cmp.Compare(b.detail(), a.detail()), a.files[0].Compare(b.files[0].Name))
	})
	for _, c := range p.pending {
		keys, about, when := c.keys(), c.files[0].subject, timeTag(c.files[0])
		// Comparing it with every cluster would make a crash loop or a fleet quadratic.
		recent := p.clusters[max(len(p.clusters)-maxCandidates, 0):]
		candidates := slices.Concat(p.byKey.find(keys...), p.byTime.find(when), recent, p.bySubject.find(about))
		target := chooseCluster(c, slices.DeleteFunc(candidates, func(target *cluster) bool { return !suits(target, c) }))
		if target == c {
			p.clusters = append(p.clusters, c)
		}
		p.byKey.add(target, keys...)
		p.bySubject.add(target, about)
		p.byTime.add(target, when)
	}
	p.pending, p.pendingTasks = nil, 0
}

// chooseCluster gives c to the candidate that it is closest to, of those that nothing speaks against.
// If there is none it returns c.
func chooseCluster(c *cluster, candidates []*cluster) *cluster {
	var best, closestOther *cluster
	var bestSimilarity identity.Similarity
	var objection identity.Conflict
	for i, target := range candidates {
		if slices.Contains(candidates[i+1:], target) {
			continue
		}
		conflict, similar := target.conflict(c), identity.Similarity{}
		if conflict == "" {
			if similar = target.similarity(c); similar.Strength == identity.Unproved && target.namedApart(c) {
				conflict = otherNames
			}
		}
		switch {
		case conflict != "":
			closestOther, objection = target, conflict
		case best == nil || cmp.Or(cmp.Compare(similar.Strength, bestSimilarity.Strength), slices.Compare(target.affinity(c), best.affinity(c))) >= 0:
			best, bestSimilarity = target, similar
		}
	}
	if best != nil {
		best.absorb(c, bestSimilarity)
		best.dropMiddleTasks()
		return best
	}
	if closestOther != nil {
		c.apartBecause, closestOther.apartBecause = objection, cmp.Or(closestOther.apartBecause, objection)
	}
	return c
}

const otherNames identity.Conflict = "their names differ in more than a counter or a time"

// maxCandidates is how many clusters a dump is compared with for each thing that it shares with them.
const maxCandidates = 4

// An index finds the clusters that last had a key. The zero value is empty.
type index[Key comparable] struct{ latest map[Key][]*cluster }

func (x *index[Key]) add(c *cluster, keys ...Key) {
	if x.latest == nil {
		x.latest = map[Key][]*cluster{}
	}
	for _, key := range keys {
		others := slices.DeleteFunc(x.latest[key], func(other *cluster) bool { return other == c })
		x.latest[key] = append(others[max(len(others)-maxCandidates+1, 0):], c)
	}
}

// find returns the most recent last.
func (x *index[Key]) find(keys ...Key) []*cluster {
	var found []*cluster
	for _, key := range keys {
		for _, c := range x.latest[key] {
			if !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found
}
