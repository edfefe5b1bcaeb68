package arrange

import (
	"cmp"
	"fmt"
	"path"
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

// timeless takes out of a folder's path what only says when it was captured: a time, or an interval
// number such as 0003. Folders that differ in nothing else are moments, not processes.
func timeless(folder string) string {
	var kept []string
	for name := range strings.SplitSeq(folder, "/") {
		at, rest := stamp.Cut(name)
		interval := len(name) >= 4 && name[0] == '0' && strings.Trim(name, digits) == ""
		if !interval && (at.IsZero() || rest != "") {
			kept = append(kept, rest)
		}
	}
	return cmp.Or(strings.Join(kept, "/"), ".")
}

// names gives each cluster the shortest of pod, folder and file that no other has.
func names(clusters []*cluster) []string {
	names := make([]string, len(clusters))
	choices := []func(c *cluster) string{
		func(c *cluster) string { return cmp.Or(c.writer, c.folder()) },
		func(c *cluster) string { return strings.TrimSpace(c.paths[0] + " " + c.writer) },
	}
	uses := map[string]int{"": 2}
	for _, choose := range choices {
		next := map[string]int{}
		for i, c := range clusters {
			if uses[names[i]] > 1 {
				names[i] = choose(c)
			}
			next[names[i]]++
		}
		uses = next
	}
	seen := map[string]int{}
	for i, name := range names {
		if seen[name]++; uses[name] > 1 {
			names[i] = fmt.Sprintf("%s (%d)", name, seen[name])
		}
	}
	return names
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
