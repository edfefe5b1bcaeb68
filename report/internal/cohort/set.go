package cohort

import (
	"iter"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
)

// A Set is some cohorts of one process, each at most once and the largest first. It may end in
// cohorts that only earlier snapshots have.
type Set []*Cohort

// Count returns the number of tasks in the newest snapshot.
func (s Set) Count() int {
	count := 0
	for _, c := range s {
		count += c.Count
	}
	return count
}

// Ages returns the shortest and the longest wait.
func (s Set) Ages() (shortest, longest graph.Seconds) {
	for i, c := range s {
		if i == 0 || c.MinAge < shortest {
			shortest = c.MinAge
		}
		longest = max(longest, c.MaxAge)
	}
	return shortest, longest
}

// MaxAge returns the longest wait.
func (s Set) MaxAge() graph.Seconds {
	_, longest := s.Ages()
	return longest
}

// Longest returns the longest wait, as exactly as the format gives it.
func (s Set) Longest() (longest graph.Seconds) {
	for _, c := range s {
		longest = max(longest, c.Longest)
	}
	return longest
}

// Where returns the cohorts that pass the test.
func (s Set) Where(test func(*Cohort) bool) Set {
	var passed Set
	for _, c := range s {
		if test(c) {
			passed = append(passed, c)
		}
	}
	return passed
}

// Any reports whether some cohort passes the test.
func (s Set) Any(test func(*Cohort) bool) bool { return slices.ContainsFunc(s, test) }

// Most reports whether more than half of the tasks pass the test.
func (s Set) Most(test func(*Cohort) bool) bool {
	margin := 0
	for _, c := range s {
		if test(c) {
			margin += c.Count
		} else {
			margin -= c.Count
		}
	}
	return margin > 0
}

// A bitset has a bit for each cohort or task of a process.
type bitset []uint64

func (b bitset) has(i int) bool { return i/64 < len(b) && b[i/64]>>(i%64)&1 != 0 }

// add reports whether i is new.
func (b *bitset) add(i int) bool {
	if b.has(i) {
		return false
	}
	if missing := i/64 + 1 - len(*b); missing > 0 {
		*b = append(*b, make(bitset, missing)...)
	}
	(*b)[i/64] |= 1 << (i % 64)
	return true
}

// Members returns a test for being in s.
func (s Set) Members() func(*Cohort) bool {
	if len(s) <= 8 {
		return func(c *Cohort) bool { return slices.Contains(s, c) }
	}
	var in bitset
	for _, c := range s {
		in.add(c.serial)
	}
	return func(c *Cohort) bool { return in.has(c.serial) }
}

// Without returns the cohorts of s that are not in other.
func (s Set) Without(other Set) Set {
	in := other.Members()
	return s.Where(func(c *Cohort) bool { return !in(c) })
}

// Union returns the cohorts of all the sets.
func Union(sets ...Set) Set {
	var seen bitset
	all := slices.DeleteFunc(slices.Concat(sets...), func(c *Cohort) bool { return !seen.add(c.serial) })
	slices.SortStableFunc(all, func(a, b *Cohort) int { return b.Count - a.Count })
	return all
}

// Split sorts the cohorts into sets of equal key, the largest set first.
func Split[K comparable](s Set, key func(*Cohort) K) []Set {
	type part struct {
		cohorts Set
		count   int
	}
	var parts []part
	place := map[K]int{}
	for _, c := range s {
		k := key(c)
		i, ok := place[k]
		if !ok {
			i, place[k] = len(parts), len(parts)
			parts = append(parts, part{})
		}
		parts[i] = part{append(parts[i].cohorts, c), parts[i].count + c.Count}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return b.count - a.count })
	sets := make([]Set, len(parts))
	for i, p := range parts {
		sets[i] = p.cohorts
	}
	return sets
}

// BySite sorts the cohorts into sets that do the same thing on the same line, however they got there.
func (s Set) BySite() []Set {
	type key struct {
		site *callstack.Frame
		kind graph.TaskKind
		wait graph.Wait
		hold graph.Hold
		idle bool
	}
	return Split(s, func(c *Cohort) key { return key{c.Site, c.Kind, c.Wait, c.Hold, c.Idle()} })
}

// Dominant returns the cohorts in the function where most of the tasks are, or nil if there are none.
func (s Set) Dominant() Set {
	if len(s) == 0 {
		return nil
	}
	return Split(s, func(c *Cohort) *callstack.Func { return c.Site.Func })[0]
}

// Present returns the cohorts that have tasks in the newest snapshot.
func (s Set) Present() Set { return s.Where(func(c *Cohort) bool { return c.Count > 0 }) }

// Serving reports whether most of the tasks are requests, for which clients wait.
func (s Set) Serving() bool { return s.Most(func(c *Cohort) bool { return c.Duty == Request }) }

// Tasks yields the tasks of the newest snapshot. A profile has none.
func (s Set) Tasks() iter.Seq2[graph.TaskIndex, *Cohort] {
	return func(yield func(graph.TaskIndex, *Cohort) bool) {
		for _, c := range s {
			for _, task := range c.Tasks() {
				if !yield(task, c) {
					return
				}
			}
		}
	}
}
