package arrange

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// explain tells the user how the process was put together, so that a wrong guess can be seen.
func (c *cluster) explain(line *timeline, chunks int) []string {
	var sentences []string
	say := func(when bool, sentence string) {
		if when {
			sentences = append(sentences, sentence)
		}
	}
	spread := slices.ContainsFunc(c.paths, func(file string) bool { return path.Dir(file) != path.Dir(c.paths[0]) })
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
	say(len(c.paths) > 1, fmt.Sprintf("%d files are taken for one process: %s.", len(c.paths), together))
	say(c.apartBecause != "", fmt.Sprintf("It is kept apart from the dumps beside it: %s.", c.apartBecause))
	say(len(line.moments) > 1, fmt.Sprintf("%d snapshots are a series, ordered by %s.", len(line.moments), line.orderedBy))

	joined := slices.DeleteFunc(slices.Clone(line.moments), func(m *moment) bool { return len(m.Sources) < 2 })
	if len(joined) > 0 {
		files := list(joined[len(joined)-1].Sources)
		say(len(joined) == 1, files+" show one moment, and are joined.")
		say(len(joined) > 1, fmt.Sprintf("%d moments come in several formats and are joined, such as %s.", len(joined), files))
	}
	say(chunks > 0, fmt.Sprintf("%d files that follow each other without a gap are merged as one recording.", chunks))
	say(len(c.copies) == 1, list(c.copies)+" is an exact copy of another file, and is left out.")
	say(len(c.copies) > 1, list(c.copies)+" are exact copies of other files, and are left out.")
	say(c.shed > 0, fmt.Sprintf("To save memory, %d snapshots in the middle keep their counts but not their single tasks.", c.shed))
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
