package memory

import "regexp"

var releasePattern = regexp.MustCompile(`^go1\.\d{1,3}(\.\d{1,3}|rc\d{1,2})?`)

// Release returns the release at the start of a Go version such as "go1.26.8 X:nodwarf5".
func Release(version string) (string, bool) {
	release := releasePattern.FindString(version)
	return release, release != ""
}
