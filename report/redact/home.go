package redact

import (
	"regexp"
	"strings"
	"sync"
)

const bazelCache = "_bazel_" // and the name of the user

// homePattern matches a user's name in a path on Linux, macOS or Windows, or in Bazel's cache. A
// folder "users" is more often the application's, so in small letters it counts only at a drive's root.
var homePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`((?:^|[/\\\s])(?:home|Users|Documents and Settings)[/\\]+|(?i:(?:^|:|\s|/mnt/\w)[/\\]+users[/\\]+)|(?:^|/)` + bazelCache + `)([^/\\:;"]+)`)
})

// replaceHomes replaces the user's name in any path in text.
func replaceHomes(text string, replace Replacer) string {
	return homePattern().ReplaceAllStringFunc(text, func(home string) string {
		parts := homePattern().FindStringSubmatch(home)
		if strings.HasSuffix(parts[2], ".go") { // It is a file of a package called home.
			return home
		}
		return parts[1] + replace(User, parts[2])
	})
}

// Users returns the names of the users whose home folders are in text.
func Users(text string) (users []string) {
	replaceHomes(text, func(_ Kind, user string) string {
		users = append(users, user)
		return ""
	})
	return users
}

// unnumbered is the [Replacer] that does not even tell two texts apart. So it gives the same result
// in every process and report.
func unnumbered(kind Kind, _ string) string { return strings.ToUpper(string(kind)) }

// WithoutHome puts USER for the user's name in any path in text.
func WithoutHome(text string) string { return replaceHomes(text, unnumbered) }

// StoredPath returns a path as redacted batch results keep it: with a [Placeholder] for the user's name.
func StoredPath(path string) string { return replaceHomes(path, Placeholder) }

// Path returns a path as a redacted report gives it.
func (s *StandIns) Path(path string) string { return replaceHomes(path, s.For) }
