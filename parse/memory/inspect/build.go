package inspect

import (
	"encoding/binary"
	"regexp"
	"runtime/debug"
	"strings"
)

// readBuild returns the release that the program's own build information names. That lies at
// address as a length and a text, with a marker at each end.
func readBuild(space Space, address uint64) string {
	const marker, longest = 16, 1 << 20
	length, size := binary.Uvarint(fetch(space, address, binary.MaxVarintLen32))
	if size <= 0 || length <= 2*marker || length > longest {
		return ""
	}
	info, err := debug.ParseBuildInfo(string(fetch(space, address+uint64(size)+marker, length-2*marker)))
	if err != nil {
		return ""
	}
	return releaseOf(info)
}

var (
	stampedVersion = regexp.MustCompile(`-X[= ]['"]?\S*\.(?i:version)=(v?\d[\w.+-]*)`)
	pseudoVersion  = regexp.MustCompile(`\d{14}-[0-9a-f]{12}`)
)

// releaseOf prefers a version that was set with -ldflags, then the module's tag, and then the commit.
func releaseOf(info *debug.BuildInfo) string {
	const shortCommit = 12
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	commit, version := settings["vcs.revision"], info.Main.Version
	if stamped := stampedVersion.FindStringSubmatch(settings["-ldflags"]); stamped != nil {
		return stamped[1]
	} else if strings.HasPrefix(version, "v") && (commit == "" || !pseudoVersion.MatchString(version)) {
		return version
	}
	if commit = commit[:min(len(commit), shortCommit)]; commit != "" && settings["vcs.modified"] == "true" {
		commit += "+dirty"
	}
	return commit
}
