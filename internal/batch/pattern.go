package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"taskdump/identity"
)

// A Pattern says which part of a path is the service, the instance, the release and the time. The zero value is
// the default: a time is taken from wherever it stands, the innermost folder that is more than a
// time is the instance, and the folders above that are the service.
type Pattern struct {
	text    string
	matcher *regexp.Regexp
}

// A place is what a path says of a file.
type place struct {
	service  string
	instance string // with the service before it; empty for a file that lies in the root itself
	release  string // empty unless the pattern names it
	time     identity.PathTime
}

// ParsePattern reads a pattern such as "{time}/{service}/{instance}.*". It has to match a path from
// its start to the end of a folder or of the file. Besides the placeholders, * stands for any part
// of one name, and **/ for any number of folders.
func ParsePattern(text string) (Pattern, error) {
	if text == "" {
		return Pattern{}, nil
	}
	wildcards := map[string]string{
		"{service}": `(?P<service>[^/]+?)`, "{instance}": `(?P<instance>[^/]+?)`, "{time}": `(?P<time>` + identity.TimePattern + `)`,
		"{release}": `(?P<release>[^/]+?)`, "**/": `(?:[^/]+/)*`, "*": `[^/]*`,
	}
	expression := `(?s)^`
	for _, token := range regexp.MustCompile(`(?s)\{[^{}/]*\}|\*\*/|.`).FindAllString(strings.Trim(strings.TrimPrefix(text, "./"), "/"), -1) {
		if wildcards[token] == "" && strings.ContainsAny(token, "{}") {
			return Pattern{}, fmt.Errorf("%s is no placeholder; there are {service}, {instance}, {release} and {time}", token)
		}
		expression += cmp.Or(wildcards[token], regexp.QuoteMeta(token))
	}
	if !strings.Contains(text, "{") {
		return Pattern{}, errors.New("it needs {service}, {instance}, {release} or {time}")
	}
	matcher, err := regexp.Compile(expression + `(?:/|$)`)
	return Pattern{text, matcher}, err
}

func (p Pattern) String() string { return p.text }

// namesInstance reports whether the user has said what an instance is.
func (p Pattern) namesInstance() bool { return strings.Contains(p.text, "{instance}") }

// place reads a clean path. What the pattern does not name is found as by default.
func (p Pattern) place(file string) (found place, matches bool) {
	found = defaultPlace(file)
	if p.matcher == nil {
		return found, true
	}
	match := p.matcher.FindStringSubmatch(file)
	if match == nil {
		return found, false
	}
	parts := map[string]string{}
	for i, name := range p.matcher.SubexpNames() {
		if name != "time" {
			parts[name] = path.Join(parts[name], match[i])
		} else if at := identity.ParseTime(match[i]); at.Clock || !found.time.Clock {
			found.time = at
		}
	}
	// A folder that is the release is no service, nor part of an instance's name: those go on from one release to the next.
	if found.release = parts["release"]; found.release != "" {
		folders := strings.Split(file, "/")
		if at := slices.Index(folders[:len(folders)-1], found.release); at >= 0 {
			rest := defaultPlace(path.Join(slices.Delete(folders, at, at+1)...))
			found.service, found.instance = rest.service, rest.instance
		}
	}
	if p.namesInstance() {
		found.service, found.instance = parts["service"], path.Join(parts["service"], parts["instance"])
	} else {
		found.service = cmp.Or(parts["service"], found.service)
		if !strings.Contains(found.instance, found.service) {
			found.instance = path.Join(found.instance, found.service)
		}
	}
	return found, true
}

func defaultPlace(file string) place {
	where := identity.Locate(file)
	found := place{instance: where.Folder, time: where.Time}
	if above := path.Dir(found.instance); above != "." {
		found.service = above
	}
	if stem, isArchive := identity.ArchiveStem(where.File); isArchive && where.Folder == "" { // An archive is a folder too.
		found.instance = stem
	}
	return found
}
