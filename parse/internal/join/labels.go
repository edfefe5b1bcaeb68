package join

import (
	"slices"

	"taskdump/graph"
)

// adoptLabels gives a traceback, which mostly has no labels, those that a profile of the same moment counts.
// Groups that differ only in what a profile lacks, such as their creator, leave open whose the labels are, so they get none.
func adoptLabels(symbols *graph.Symbols, dump, profile *graph.Snapshot) {
	if len(profile.Labels) == 0 || len(dump.Labels) > 0 || slices.ContainsFunc(dump.Tasks, func(t graph.Task) bool { return t.Name != graph.Name{} }) {
		return
	}
	groups := map[string][]graph.GroupID{}
	for id, group := range dump.Groups {
		at := stackKey(symbols, group.Stack)
		groups[at] = append(groups[at], graph.GroupID(id))
	}
	labelled := make([]int, len(dump.Groups))
	for _, labels := range profile.Labels {
		same := groups[stackKey(symbols, profile.Groups[labels.Group].Stack)]
		if len(same) != 1 {
			continue
		}
		// The two were not taken at one instant.
		labels.Group, labels.Count = same[0], min(labels.Count, dump.Groups[same[0]].Count-labelled[same[0]])
		if labelled[labels.Group] += labels.Count; labels.Count > 0 {
			dump.Labels = append(dump.Labels, labels)
		}
	}
}
