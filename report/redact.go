package report

import (
	"regexp"
	"strings"
	"sync"

	"taskdump/report/internal/view"
)

// homePattern matches a user's name in a path on Linux, macOS or Windows, or in Bazel's cache. A
// folder "users" is more often the application's, so in small letters it counts only at a drive's root.
var homePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:^|[/\\\s])(?:home|Users|Documents and Settings)[/\\]+|(?i:(?:^|:|\s|/mnt/\w)[/\\]+users[/\\]+)|/_bazel_)([^/\\:;"]+)`)
})

// WithoutHome puts a stand-in for the user's name in any path in text.
func WithoutHome(text string) string {
	return homePattern().ReplaceAllStringFunc(text, func(home string) string {
		parts := homePattern().FindStringSubmatch(home)
		if strings.HasSuffix(parts[2], ".go") { // It is a file of a package called home.
			return home
		}
		return parts[1] + view.StandIn(view.User, parts[2])
	})
}

// redactPaths takes the user's name out of the paths of inputs. Frames are redacted as they are made.
func (r *Report) redactPaths() {
	each := func(texts []string) []string {
		var redacted []string
		for _, text := range texts {
			redacted = append(redacted, WithoutHome(text))
		}
		return redacted
	}
	for i := range r.Inputs {
		input := &r.Inputs[i]
		input.Path, input.Message = WithoutHome(input.Path), WithoutHome(input.Message)
	}
	for i := range r.Processes {
		p := &r.Processes[i]
		p.Name, p.Grouping = WithoutHome(p.Name), each(p.Grouping)
		for j := range p.Snapshots {
			p.Snapshots[j].Sources = each(p.Snapshots[j].Sources)
		}
		for j := range p.Recordings {
			p.Recordings[j].Sources = each(p.Recordings[j].Sources)
		}
	}
	for i := range r.Findings {
		for j := range r.Findings[i].Instances {
			instance := &r.Findings[i].Instances[j]
			instance.Process = WithoutHome(instance.Process)
		}
	}
}

// redacted is what a redacted report may say of a finding from a baseline that is not redacted.
// The title goes, since it can quote a name.
func (g Gone) redacted() Gone {
	g.Site.Function, g.Site.File = WithoutHome(g.Site.Function), WithoutHome(g.Site.File)
	if g.Title = "A finding of the kind " + string(g.Kind); g.Site.Function != "" {
		g.Title += " in " + g.Site.Function
	}
	return g
}
