package redact

import (
	"slices"
	"strings"

	"taskdump/graph"
)

// processWriter returns a copy of p whose name no longer quotes a log.
func processWriter(p *graph.Process, replace Replacer) *graph.Process {
	hidden := *p
	if at := strings.LastIndex(p.Name, p.Writer); p.Writer != "" && at >= 0 {
		hidden.Writer = replace(Writer, p.Writer)
		hidden.Name = p.Name[:at] + hidden.Writer + p.Name[at+len(p.Writer):]
	}
	return &hidden
}

// processHomes returns a copy of p with no user's name in its own name or in the paths of its files.
func processHomes(p *graph.Process, replace Replacer) *graph.Process {
	each := func(texts []string) []string {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = replaceHomes(text, replace)
		}
		return texts
	}
	hidden := *p
	hidden.Snapshots, hidden.Recordings = slices.Clone(p.Snapshots), slices.Clone(p.Recordings)
	for i, snapshot := range p.Snapshots {
		hidden.Snapshots[i] = new(*snapshot)
		hidden.Snapshots[i].Sources = each(snapshot.Sources)
	}
	for i, recording := range p.Recordings {
		hidden.Recordings[i] = new(*recording)
		hidden.Recordings[i].Sources = each(recording.Sources)
	}
	hidden.Name, hidden.Grouping = PartOfPath(p.Name, p, replace), each(p.Grouping)
	return &hidden
}

// PartOfPath replaces the user in a name that was cut from the paths of p's files. Of /home/ada/dumps it
// may have kept only "ada", which nothing but those paths shows to be a user.
func PartOfPath(name string, p *graph.Process, replace Replacer) string {
	users := Users(name)
	note := func(paths []string) {
		for _, path := range paths {
			users = slices.Compact(append(users, Users(path)...))
		}
	}
	for _, snapshot := range p.Snapshots {
		note(snapshot.Sources)
	}
	for _, recording := range p.Recordings {
		note(recording.Sources)
	}

	folders := strings.Split(name, "/")
	for i, folder := range folders {
		bare := strings.TrimPrefix(folder, bazelCache)
		// A writer or a count may follow, after a space.
		if at := slices.IndexFunc(users, func(user string) bool { return strings.HasPrefix(bare+" ", user+" ") }); at >= 0 {
			folders[i] = folder[:len(folder)-len(bare)] + replace(User, users[at]) + bare[len(users[at]):]
		} else if strings.Contains(folder, `\`) {
			folders[i] = replaceHomes(folder, replace)
		}
	}
	return strings.Join(folders, "/")
}
