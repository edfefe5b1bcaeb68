// Package source finds the lines of code around a site, in a checkout.
package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/callstack"
)

const (
	sourceContext  = 3       // the lines shown on each side of a site
	maxSourceLine  = 240     // bytes; generated code has longer lines
	maxSourceBytes = 8 << 20 // of one file
)

// WantedBy asks [Find] to give each finding the lines around its site.
func WantedBy(r *report.Report) []Wanted {
	wanted := make([]Wanted, len(r.Findings))
	for i := range r.Findings {
		wanted[i] = Wanted{r.Findings[i].Site, &r.Findings[i].Source}
	}
	return wanted
}

// A Wanted asks for the lines around a site.
type Wanted struct {
	Site report.Frame
	Into **report.Source
}

// A Search counts the sites with a line whose code was found, and the others.
type Search struct{ Found, Missed int }

// Find fills in the sources that it finds. It opens only files that it came upon in sources,
// never a path from a dump.
//
// A dump names a file by its path on the build machine, or on the JVM by its bare name. Of the files
// with that name that hold the function, the one that shares the most trailing folders with that
// path, or with the class's package, is taken. If two share as many, neither is, since the wrong
// code misleads more than none.
func Find(sources fs.FS, wanted []Wanted) (Search, error) {
	tree := sourceTree{FS: sources, named: map[string][]string{}, lines: map[string][]string{}}
	for _, w := range wanted {
		for _, file := range SitePaths(w.Site) {
			tree.named[path.Base(file)] = nil
		}
	}
	if err := fs.WalkDir(sources, ".", tree.note); err != nil {
		return Search{}, err
	}
	var search Search
	known := map[report.Frame]*report.Source{}
	for _, w := range wanted {
		if _, ok := known[w.Site]; !ok {
			known[w.Site] = tree.around(w.Site)
		}
		if *w.Into = known[w.Site]; *w.Into != nil {
			search.Found++
		} else if w.Site.Line > 0 {
			search.Missed++
		}
	}
	return search, nil
}

type sourceTree struct {
	fs.FS
	named map[string][]string // the paths of the files with each name that is wanted
	lines map[string][]string // by path
}

func (t sourceTree) note(name string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil && name == ".":
		return err
	case err != nil || entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
		return fs.SkipDir
	}
	if paths, wanted := t.named[entry.Name()]; wanted && entry.Type().IsRegular() {
		t.named[entry.Name()] = append(paths, name)
	}
	return nil
}

// read returns no lines for a file that is unreadable or vast; the report is still worth having.
func (t sourceTree) read(file string) []string {
	if _, ok := t.lines[file]; !ok {
		t.lines[file] = nil
		if info, err := fs.Stat(t.FS, file); err == nil && info.Size() <= maxSourceBytes {
			content, _ := fs.ReadFile(t.FS, file)
			code := strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
			t.lines[file] = strings.Split(strings.TrimSuffix(code, "\n"), "\n")
		}
	}
	return t.lines[file]
}

func (t sourceTree) around(site report.Frame) *report.Source {
	file := ""
	for _, wanted := range SitePaths(site) {
		fitting := slices.DeleteFunc(slices.Clone(t.named[path.Base(wanted)]), func(file string) bool { return !holds(t.read(file), site) })
		file = cmp.Or(file, closest(wanted, fitting))
	}
	if file == "" {
		return nil
	}
	first, lines := max(site.Line-sourceContext, 1), t.read(file)
	source := &report.Source{File: file, FirstLine: first}
	for _, line := range lines[first-1 : min(site.Line+sourceContext, len(lines))] {
		if end := maxSourceLine; len(line) > end {
			for end > 0 && !utf8.RuneStart(line[end]) {
				end--
			}
			line = line[:end] + "…"
		}
		source.Lines = append(source.Lines, line)
	}
	return source
}

// SitePaths returns the file of a frame, under its package's folders if the dump gives none. A flight
// recording gives no file at all, so there it is named after the outermost class.
func SitePaths(site report.Frame) []string {
	file := strings.ReplaceAll(site.File, `\`, "/")
	if strings.Contains(file, "/") {
		return []string{file}
	}
	folder := strings.ReplaceAll(javaPackage(site), ".", "/")
	parts := strings.Split(site.Function, ".")
	if file != "" || len(parts) < 2 {
		return []string{path.Join(folder, file)}
	}
	class, _, _ := strings.Cut(parts[len(parts)-2], "$")
	return []string{path.Join(folder, class+".java"), path.Join(folder, strings.TrimSuffix(class, "Kt")+".kt")}
}

func javaPackage(site report.Frame) string {
	parts := strings.Split(site.Function, ".")
	return strings.Join(parts[:max(len(parts)-2, 0)], ".")
}

func closest(wanted string, files []string) (best string) {
	want, most := strings.Split(wanted, "/"), 0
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
	return best
}

// holds reports whether lines can be the code that was running. A file's name may be a coincidence,
// as with net/http's server.go and the application's, and the code may have changed since.
func holds(lines []string, site report.Frame) bool {
	if site.Line < 1 || site.Line > len(lines) {
		return false
	}
	if path.Ext(site.File) == ".go" {
		return liesInFunc(lines[:site.Line], lastName(callstack.Enclosing(graph.Go, site.Function)))
	}
	declared := ""
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, "package "); ok {
			name, _, _ = strings.Cut(name, "//")
			declared = strings.ReplaceAll(strings.Trim(name, "; \t"), "`", "")
			break
		}
	}
	return declared == javaPackage(site) && namesMethod(lines[:site.Line], lastName(callstack.Enclosing(graph.JVM, site.Function)))
}

func lastName(function string) string {
	function = strings.TrimSuffix(function, "[...]")
	return function[strings.LastIndexByte(function, '.')+1:]
}

// liesInFunc reports whether the last of the lines is in the Go function with that name.
func liesInFunc(lines []string, name string) bool {
	for i, line := range slices.Backward(lines) {
		switch {
		case strings.HasPrefix(line, "func "):
			return strings.Contains(line, " "+name+"(") || strings.Contains(line, " "+name+"[")
		case strings.HasPrefix(line, "var "):
			return name == "init" || name == "" // A closure in a variable is init.func1, and was glob..func1.
		case line == "}" && i < len(lines)-1:
			return false
		}
	}
	return false
}

// namesMethod reports whether the lines name a JVM method, or it is one that the compiler named.
func namesMethod(lines []string, name string) bool {
	name, _, _ = strings.Cut(name, "-") // Kotlin adds a hash for value classes.
	if slices.Contains([]string{"<init>", "<clinit>", "static", "new", "invoke", "invokeSuspend", "emit"}, name) {
		return true
	}
	property := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(name, "get"), "set"))
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), property) })
}
