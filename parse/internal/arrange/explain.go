package arrange

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"taskdump/identity"
)

// explain tells the user of the guesses that went into the process, so that a wrong one can be seen.
// What the dumps prove, or a capture has laid out, is no guess.
func (c *cluster) explain(line *timeline) []string {
	var sentences []string
	say := func(when bool, sentence string) {
		if when {
			sentences = append(sentences, sentence)
		}
	}
	folder := path.Dir(c.files[0].Path)
	spread := slices.ContainsFunc(c.files, func(f *file) bool { return path.Dir(f.Path) != folder })
	laidOut := !slices.ContainsFunc(c.files, func(f *file) bool { return !identity.IsTimeFolder(path.Dir(f.Path)) })
	together := "they are in one folder"
	switch {
	case c.sameBecause != "":
		together = c.sameBecause
	case c.named:
		together = "they were named together"
	case spread:
		together = "their folders differ only in time"
	}
	say(c.writer != "", "The lines of a log that name the same writer are taken for one process.")
	say(c.sameBecause != "" || c.guessed && !laidOut, fmt.Sprintf("%d files are taken for one process: %s.", len(c.files), together))
	say(c.apartBecause != "" && c.apartBecause != identity.OtherRuntime, fmt.Sprintf("It is kept apart from the dumps beside it: %s.", c.apartBecause))
	say(line.guessedBy != "", fmt.Sprintf("%d snapshots are a series, ordered by %s.", len(line.entries), line.guessedBy))

	if joined := slices.DeleteFunc(slices.Clone(line.entries), func(e *seriesEntry) bool { return !e.joined }); len(joined) > 0 && !laidOut {
		last := joined[len(joined)-1].Sources
		say(len(joined) == 1 && len(last) > 1, list(last)+" show one moment, and are joined.")
		say(len(joined) > 1 && len(last) > 1, fmt.Sprintf("%d moments come in several formats and are joined, such as %s.", len(joined), list(last)))
	}
	var copies []string
	for _, f := range c.files {
		copies = append(copies, f.copies...)
	}
	say(len(copies) == 1, list(copies)+" is an exact copy of another file, and is left out.")
	say(len(copies) > 1, list(copies)+" are exact copies of other files, and are left out.")
	say(c.countsOnly > 0, fmt.Sprintf("To save memory, %d snapshots in the middle keep their counts but not their single tasks.", c.countsOnly))
	return sentences
}

// list names a few files in prose.
func list(files []string) string {
	const shown = 3
	var names []string
	for _, file := range files[:min(len(files), shown)] {
		names = append(names, path.Base(file))
	}
	if len(files) > shown {
		names = append(names, fmt.Sprintf("%d more", len(files)-shown))
	}
	last := len(names) - 1
	if last <= 0 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
