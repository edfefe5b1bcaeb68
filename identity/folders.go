package identity

import (
	"path"
	"slices"
	"strings"
)

// A Location is a path taken apart into where and when. Folders that differ only in when they were
// captured hold snapshots of one process.
type Location struct {
	Folder string // without times, words such as "before", and intervals such as 0003; empty for the top
	File   string // the last name, without times
	Time   PathTime
	// TimeFolders is the words and intervals that were taken out of Folder.
	TimeFolders string
}

const timeWords = " before after earlier later first second third "

// Locate reads the path of a file, with forward slashes.
func Locate(file string) Location {
	at, rest := CutTimes(file)
	names := strings.Split(rest, "/")
	where := Location{File: names[len(names)-1], Time: at}
	where.Folder = strings.Join(slices.DeleteFunc(names[:len(names)-1], func(name string) bool {
		interval := len(name) >= 4 && name[0] == '0' && strings.Trim(name, digits) == ""
		if interval || among(timeWords, strings.ToLower(name)) {
			where.TimeFolders += name + "/"
			return true
		}
		return name == "."
	}), "/")
	return where
}

// IsDated reports whether a file's own name has a time of day, or its folder's name is one. A time
// further up the path may be that of a whole incident.
func IsDated(file string) bool {
	at, _ := CutTimes(path.Base(file))
	return at.Clock || IsTimeFolder(path.Dir(file))
}

// IsTimeFolder reports whether a folder is named by a time of day alone, as those of a capture are.
func IsTimeFolder(folder string) bool {
	at, rest := CutTimes(path.Base(folder))
	return at.Clock && rest == ""
}

// ArchiveStem returns the name of an archive without its extension, and whether it is one.
func ArchiveStem(name string) (stem string, isArchive bool) {
	for _, extension := range []string{".zip", ".tar", ".tgz", ".tar.gz", ".tar.zst"} {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem, true
		}
	}
	return name, false
}

// UnpackedPaths returns where a member of an archive would lie if it were unpacked or had been packed
// on the spot. The first is in a folder that is named after the archive.
func UnpackedPaths(archive, member string) []string {
	stem, _ := ArchiveStem(archive)
	inner := strings.TrimPrefix(member, archive+"/")
	paths := []string{Original(path.Join(stem, inner))}
	for more := true; more; _, inner, more = strings.Cut(inner, "/") {
		paths = append(paths, Original(path.Join(path.Dir(archive), inner)))
	}
	return paths
}

const copyFolders = " copy copies backup backups bak orig "

// Original returns the path of which this one may be a copy: without its compression, and without
// what marks a folder as a backup.
func Original(file string) string {
	names := strings.Split(uncompressed(file), "/")
	for i, name := range names[:len(names)-1] {
		at := strings.LastIndexAny(name, " -_.")
		if among(copyFolders, strings.ToLower(name[at+1:])) {
			names[i] = strings.TrimRight(name[:at+1], " -_.")
		}
	}
	return path.Join(names...)
}
