package waitgraph

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/threshold"
)

// A goroutine's stack shows the address of each method's receiver. A mutex mostly lies inside the
// object that it guards, so those who are in that object's methods can be told from those in another's.

// lockReach is how far into an object its mutex is looked for, in bytes.
const lockReach graph.Address = 512

// lockObjects is the receivers that each awaited lock lies in.
type lockObjects struct {
	around map[*Resource][]graph.Receiver
}

func (g *Graph) lockObjects() *lockObjects {
	if g.objects != nil {
		return g.objects
	}
	type lock struct {
		address graph.Address
		*Resource
	}
	var locks []lock
	for _, r := range g.Resources[:min(len(g.Resources), threshold.MaxQueues)] {
		for address := range r.Addresses {
			locks = append(locks, lock{address, r})
		}
	}
	slices.SortFunc(locks, func(a, b lock) int { return cmp.Compare(a.address, b.address) })
	g.objects = &lockObjects{around: map[*Resource][]graph.Receiver{}}
	for receiver := range g.Now.Receivers.All() {
		if len(locks) == 0 || receiver.Address > locks[len(locks)-1].address || receiver.Address+lockReach <= locks[0].address {
			continue
		}
		i, _ := slices.BinarySearchFunc(locks, receiver.Address, func(l lock, object graph.Address) int { return cmp.Compare(l.address, object) })
		for ; i < len(locks) && locks[i].address < receiver.Address+lockReach; i++ {
			if r := locks[i].Resource; g.Frame(receiver.Frame).Package == r.Lead().Top.Package {
				g.objects.around[r] = append(g.objects.around[r], receiver)
			}
		}
	}
	return g.objects
}

// byReceiver finds the goroutines that are in a method of the object that holds a lock.
func (g *Graph) byReceiver(r *Resource) []candidate {
	if len(r.Addresses) == 0 {
		return nil
	}
	var found []candidate
	for _, receiver := range g.lockObjects().around[r] {
		c, own := g.Of(receiver.Task), g.Frame(receiver.Frame).Owner == r.Lead().Top.Owner
		if g.awaited[c] == r {
			r.embedded = r.embedded || own
			continue
		}
		// Code of one package takes the locks of its other types too, but an unrelated object may lie close by.
		if depth := slices.Index(c.IDs, receiver.Frame); len(found) < threshold.MaxCandidates && (own || !c.Resting() && depth < c.TopDepth+threshold.CallDepth) {
			found = append(found, candidate{c, Match{SameReceiver, depth}})
		}
	}
	return found
}

// inOtherObject reports whether a goroutine is only in methods of other objects than the one with the lock.
func (g *Graph) inOtherObject(r *Resource, c candidate) bool {
	if c.Relation >= SameReceiver || len(c.Tasks()) != 1 || !r.embedded {
		return false
	}
	for receiver := range g.Now.Receivers.Of(c.Tasks()[0]) {
		if g.Frame(receiver.Frame).Owner == r.Lead().Top.Owner {
			return true
		}
	}
	return false
}
