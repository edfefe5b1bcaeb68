package render

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"taskdump/report"
	"taskdump/report/gate"
	"taskdump/report/source"
)

// CIOptions adjusts [JUnit] and [SARIF].
type CIOptions struct {
	Gate    gate.Gate       // which findings are failures; if it is empty, see each format
	Paths   RepositoryPaths // without them, a file is named as the dump names it
	Version string          // of taskdump
}

// RepositoryPaths gives the file of each frame whose code is in the repository, from its top.
type RepositoryPaths map[report.Frame]string

// FindPaths looks for the frames of r's findings in sources, which is that folder of a repository.
func FindPaths(r *report.Report, sources fs.FS, folder string) (RepositoryPaths, error) {
	var wanted []source.Wanted
	for i := range r.Findings {
		for _, frame := range framesToOpen(&r.Findings[i]) {
			wanted = append(wanted, source.Wanted{Site: frame, Into: new(*report.Source)})
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	_, err := source.Find(sources, wanted)
	paths := RepositoryPaths{}
	for _, w := range wanted {
		if source := *w.Into; source != nil {
			paths[w.Site] = path.Join(folder, source.File)
		}
	}
	return paths, err
}

// framesToOpen returns the site, its callers, where the tasks were started, and what the site calls.
func framesToOpen(f *report.Finding) []report.Frame {
	site := slices.Index(f.Stack, f.Site)
	frames := append([]report.Frame{f.Site}, f.Stack[site+1:]...)
	if f.StartedAt != nil {
		frames = append(frames, *f.StartedAt)
	}
	return append(frames, f.Stack[:max(site, 0)]...)
}

// A location is a frame with the best name that is known for its file.
type location struct {
	report.Frame
	inRepository bool
}

// locate returns the line that a CI system should mark. It can mark only the repository's own code,
// so for a site in a library that is the nearest caller there.
func (p RepositoryPaths) locate(f *report.Finding) location {
	frames := framesToOpen(f)
	return p.of(frames[max(slices.IndexFunc(frames, func(frame report.Frame) bool { return p[frame] != "" }), 0)])
}

func (p RepositoryPaths) of(frame report.Frame) location {
	file, found := p[frame]
	if !found && frame.File != "" { // A flight recording names none, and the class does not say which language it is.
		file = source.SitePaths(frame)[0]
	}
	frame.File = file
	return location{frame, found}
}

// findingText is a finding in full, as a terminal shows it.
func findingText(r *report.Report, f *report.Finding, width int) string {
	t := text{page: newPage(TextOptions{Width: width}), Report: r, all: true}
	t.finding(f)
	return strings.TrimRight(t.String(), "\n")
}

func describeInput(input report.Input) string {
	return Plain(input.Path + ": " + input.Status + ": " + input.Message)
}
