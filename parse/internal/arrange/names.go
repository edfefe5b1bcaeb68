package arrange

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// An origin is where the dumps of a process were found, which it is named after.
type origin struct {
	files  []*file
	writer string
	named  bool
	name   *string
}

// nameInstances names the processes that the names suggest, and those that they would be otherwise.
func nameInstances(instances []*instance) {
	var suggested, allApart []origin
	for _, i := range instances {
		whole := origin{i.files(), i.clusters[0].writer, i.clusters[0].named, &i.name}
		parts := []origin{whole}
		if i.inDoubt() {
			parts, i.partNames = nil, make([]string, len(i.clusters))
			for at, c := range i.clusters {
				parts = append(parts, origin{c.files, c.writer, c.named, &i.partNames[at]})
			}
		}
		if allApart = append(allApart, parts...); i.apart {
			suggested = append(suggested, parts...)
		} else {
			suggested = append(suggested, whole)
		}
	}
	nameOrigins(allApart)
	nameOrigins(suggested)
}

// nameOrigins gives each origin the shortest of pod, folder and file that no other has.
func nameOrigins(origins []origin) {
	type label struct{ path, writer string }
	labels, uses := make([]label, len(origins)), map[label]int{}
	for i, s := range origins {
		if labels[i].writer = s.writer; s.writer == "" {
			labels[i].path = s.folder()
		}
		uses[labels[i]]++
	}
	var paths []*string
	for i, s := range origins {
		if uses[labels[i]] > 1 {
			labels[i].path = s.files[0].Path
		}
		if labels[i].path != "" {
			paths = append(paths, &labels[i].path)
		}
	}
	shorten(paths)
	total, seen := map[string]int{}, map[string]int{}
	for i, l := range labels {
		*origins[i].name = strings.TrimSpace(l.path + " " + l.writer)
		total[*origins[i].name]++
	}
	for _, s := range origins {
		name := *s.name
		if seen[name]++; total[name] > 1 {
			*s.name = fmt.Sprintf("%s (%d)", name, seen[name])
		}
	}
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
	if front > 0 && strings.Trim(elements[0][front], "0123456789") == "" {
		front--
	}
	for i, e := range elements {
		*paths[i] = strings.Join(e[front:len(e)-back], "/")
	}
}

// folder returns the deepest folder that holds all of the files, or the only file if that says more.
func (s origin) folder() string {
	first := s.files[0].Path
	folder, alone := path.Dir(first), true
	for _, f := range s.files[1:] {
		for alone = alone && f.Path == first; folder != "." && folder != "/" && !strings.HasPrefix(f.Path, folder+"/"); {
			folder = path.Dir(folder)
		}
	}
	// Times can stand anywhere in the paths of a series, and so above what names it.
	if timeless := s.files[0].Folder; folder != path.Dir(first) && timeless != "" && !slices.ContainsFunc(s.files, func(f *file) bool { return f.Folder != timeless }) {
		return timeless
	}
	if folder == "." || folder == "/" || s.named && alone {
		return first
	}
	return folder
}
