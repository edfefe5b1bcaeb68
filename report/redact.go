package report

import (
	"regexp"
	"sync"

	"taskdump/report/internal/view"
)

// homePattern matches a home folder on Linux, macOS or Windows, up to and including the user's name.
var homePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((?:^|[/\\\s])(?:home|users|documents and settings)[/\\])([^/\\]+)`)
})

func withoutHome(text string) string {
	return homePattern().ReplaceAllStringFunc(text, func(home string) string {
		parts := homePattern().FindStringSubmatch(home)
		return parts[1] + view.StandIn(view.User, parts[2])
	})
}

// redactPaths takes the user's name out of the paths of inputs. Frames are redacted as they are made.
func (r *Report) redactPaths() {
	each := func(texts []string) []string {
		var redacted []string
		for _, text := range texts {
			redacted = append(redacted, withoutHome(text))
		}
		return redacted
	}
	for i := range r.Inputs {
		input := &r.Inputs[i]
		input.Path, input.Message = withoutHome(input.Path), withoutHome(input.Message)
	}
	for i := range r.Processes {
		p := &r.Processes[i]
		p.Name, p.Grouping = withoutHome(p.Name), each(p.Grouping)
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
			instance.Process = withoutHome(instance.Process)
		}
	}
}
