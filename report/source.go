package report

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

// sourceContext is how many lines are shown on each side of a site.
const sourceContext = 3

// AttachSource gives each finding the lines around its site, if sources holds that file.
//
// A dump names a file by its path on the build machine, or on the JVM by its bare name. The file
// that shares the most trailing folders with that path, or with the class's package, is taken; if
// two share as many, neither is, since the wrong code misleads more than none.
func (r *Report) AttachSource(sources fs.FS) error {
	candidates := map[string][]string{} // by base name
	for i := range r.Findings {
		if site := r.Findings[i].Site; site.File != "" && site.Line > 0 {
			candidates[path.Base(sitePath(site))] = nil
		}
	}
	err := fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == ".":
			return err
		case err != nil || entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		}
		if paths, wanted := candidates[entry.Name()]; wanted && entry.Type().IsRegular() {
			candidates[entry.Name()] = append(paths, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		wanted := sitePath(f.Site)
		file, shared := closest(wanted, candidates[path.Base(wanted)])
		if file == "" || f.Site.Line == 0 {
			continue
		}
		content, err := fs.ReadFile(sources, file)
		if err != nil {
			return err
		}
		// A name alone may be a coincidence, such as a library's server.go and the application's.
		if shared > 1 || declares(string(content), f.Site) {
			f.Source = around(file, string(content), f.Site.Line)
		}
	}
	return nil
}

// sitePath returns the file of a frame, under its package's folders if the dump gives none.
func sitePath(site Frame) string {
	file := strings.ReplaceAll(site.File, `\`, "/")
	if parts := strings.Split(site.Function, "."); !strings.Contains(file, "/") && len(parts) > 2 {
		return path.Join(append(parts[:len(parts)-2], file)...)
	}
	return file
}

func closest(wanted string, files []string) (best string, most int) {
	want := strings.Split(wanted, "/")
	slices.Reverse(want)
	for _, file := range files {
		have := strings.Split(file, "/")
		shared := 0
		for shared < min(len(want), len(have)) && want[shared] == have[len(have)-1-shared] {
			shared++
		}
		if shared > most {
			best, most = file, shared
		} else if shared == most {
			best = ""
		}
	}
	return best, most
}

// declares reports whether the code names the function, or the one that a closure lies in.
func declares(code string, site Frame) bool {
	family := graph.JVM
	if path.Ext(site.File) == ".go" {
		family = graph.Go
	}
	enclosing := view.Enclosing(family, site.Function)
	return strings.Contains(code, enclosing[strings.LastIndexByte(enclosing, '.')+1:])
}

func around(file, code string, line int) *Source {
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(code, "\r\n", "\n"), "\n"), "\n")
	if line > len(lines) {
		return nil // It is not the code that was running.
	}
	first := max(line-sourceContext, 1)
	return &Source{File: file, FirstLine: first, Lines: slices.Clone(lines[first-1 : min(line+sourceContext, len(lines))])}
}
