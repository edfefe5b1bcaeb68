package arrange

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"taskdump/parse/internal/stamp"
)

const digits = "0123456789"

// Compare orders names as people do: dump-2 comes before dump-10.
func Compare(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		if !isDigit(x[0]) || !isDigit(y[0]) {
			if x[0] != y[0] {
				return cmp.Compare(rank(x[0]), rank(y[0]))
			}
			x, y = x[1:], y[1:]
			continue
		}
		var m, n string
		m, x = cutNumber(x)
		n, y = cutNumber(y)
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

// rank puts the dot first, so that "dump.txt" comes before "dump-2.txt" and "dump (2).txt".
func rank(c byte) int {
	if c == '.' {
		return -1
	}
	return int(c)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func cutNumber(text string) (number, rest string) {
	rest = strings.TrimLeft(text, digits)
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}

func lastNumber(name string) string {
	name = name[:strings.LastIndexAny(name, digits)+1]
	number, _ := cutNumber(name[len(strings.TrimRight(name, digits)):])
	return number
}

// withoutDigits returns what the names of a numbered series have in common.
func withoutDigits(file string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(digits, r) {
			return -1
		}
		return r
	}, strings.TrimSuffix(strings.TrimSuffix(file, ".gz"), ".zst"))
}

// likeness measures how much two paths share at their start, and in their last number.
func likeness(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if lastNumber(a) == lastNumber(b) {
		return 2*n + 1
	}
	return 2 * n
}

// timeless takes out of a folder's path what only says when it was captured: a time, a word such
// as "before", or an interval number such as 0003. Folders that differ in nothing else are moments,
// not processes.
func timeless(folder string) string {
	var kept []string
	for name := range strings.SplitSeq(folder, "/") {
		at, rest := stamp.Cut(name)
		interval := len(name) >= 4 && name[0] == '0' && strings.Trim(name, digits) == ""
		if !interval && !among(folderMoments, strings.ToLower(name)) && (at.IsZero() || rest != "") {
			kept = append(kept, rest)
		}
	}
	return cmp.Or(strings.Join(kept, "/"), ".")
}

// names gives each cluster the shortest of pod, folder and file that no other has.
func names(clusters []*cluster) []string {
	type label struct{ path, writer string }
	labels, uses := make([]label, len(clusters)), map[label]int{}
	for i, c := range clusters {
		if labels[i].writer = c.writer; c.writer == "" {
			labels[i].path = c.folder()
		}
		uses[labels[i]]++
	}
	var paths []*string
	for i, c := range clusters {
		if uses[labels[i]] > 1 {
			labels[i].path = c.paths[0]
		}
		if labels[i].path != "" {
			paths = append(paths, &labels[i].path)
		}
	}
	shorten(paths)
	names, total, seen := make([]string, len(clusters)), map[string]int{}, map[string]int{}
	for i, l := range labels {
		names[i] = strings.TrimSpace(l.path + " " + l.writer)
		total[names[i]]++
	}
	for i, name := range names {
		if seen[name]++; total[name] > 1 {
			names[i] = fmt.Sprintf("%s (%d)", name, seen[name])
		}
	}
	return names
}

// shorten takes from paths the elements with which all of them begin or end. A bare number keeps
// the folder before it, as in nodes/3.
func shorten(paths []*string) {
	if len(paths) == 0 {
		return
	}
	elements := make([][]string, len(paths))
	for i, p := range paths {
		elements[i] = strings.Split(*p, "/")
	}
	front, back := 0, 0
	shared := func(at func(e []string) string) bool {
		return !slices.ContainsFunc(elements, func(e []string) bool { return len(e) <= front+back+1 || at(e) != at(elements[0]) })
	}
	for shared(func(e []string) string { return e[front] }) {
		front++
	}
	for shared(func(e []string) string { return e[len(e)-1-back] }) {
		back++
	}
	if front > 0 && strings.Trim(elements[0][front], digits) == "" {
		front--
	}
	for i, e := range elements {
		*paths[i] = strings.Join(e[front:len(e)-back], "/")
	}
}

// folder returns the deepest folder that holds all of c's files, or its first file if that says more.
func (c *cluster) folder() string {
	folder := path.Dir(c.paths[0])
	for _, file := range c.paths[1:] {
		for folder != "." && folder != "/" && !strings.HasPrefix(file, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	if folder == "." || folder == "/" || c.named && len(c.paths) == 1 {
		return c.paths[0]
	}
	return folder
}
