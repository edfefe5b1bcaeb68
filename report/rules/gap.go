package rules

import (
	"cmp"
	"slices"
	"strings"
)

// A Gap is something that could not be checked, with the command that captures the evidence.
type Gap struct {
	What    string `json:"what"`
	Command string `json:"command"`
	Unseen  string `json:"unseen,omitempty"` // the tasks that the process runs and no input lists, such as "coroutines"
}

const subjectSeparator = "; "

// Subjects returns the things that What lists. A remark in parentheses stays with its subject.
func (g Gap) Subjects() (subjects []string) {
	for piece := range strings.SplitSeq(g.What, subjectSeparator) {
		if last := len(subjects) - 1; last >= 0 && strings.Count(subjects[last], "(") > strings.Count(subjects[last], ")") {
			subjects[last] += subjectSeparator + piece
		} else {
			subjects = append(subjects, piece)
		}
	}
	return subjects
}

// JoinGaps makes one gap of all that one command gives, and names each of its subjects once.
func JoinGaps(gaps []Gap) (joined []Gap) {
	for _, gap := range gaps {
		i := slices.IndexFunc(joined, func(other Gap) bool { return other.Command == gap.Command })
		if i < 0 {
			joined = append(joined, gap)
			continue
		}
		for _, subject := range gap.Subjects() {
			if !slices.Contains(joined[i].Subjects(), subject) {
				joined[i].What += subjectSeparator + subject
			}
		}
		joined[i].Unseen = cmp.Or(joined[i].Unseen, gap.Unseen)
	}
	return joined
}
