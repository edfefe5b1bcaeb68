package identity

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A LogFile is the place of a file among those that a log is rotated into.
type LogFile struct {
	Log string // the path of the file that is being written

	number  int       // as logrotate and Docker count: the highest is the oldest
	rotated time.Time // as the kubelet and logrotate's dateext date it
}

const (
	usualLogs       = " syslog messages stdout stderr catalina.out nohup.out "
	maxRotateDigits = 3
)

// ReadLogName reports whether a path is that of a log or of an earlier part of one: app.log, app.log.2.gz,
// app.log-20270104 or 0.log.20270104-100000.
func ReadLogName(file string) (part LogFile, isLog bool) {
	folder, name := path.Split(uncompressed(file))
	isLogName := func(name string) bool { return strings.HasSuffix(name, ".log") || among(usualLogs, name) }
	if isLogName(name) {
		return LogFile{Log: folder + name}, true
	}
	for at := range len(name) {
		if name[at] != '.' && name[at] != '-' || !isLogName(name[:at]) {
			continue
		}
		part = LogFile{Log: folder + name[:at]}
		suffix := name[at+1:]
		if number, err := strconv.ParseUint(suffix, 10, 16); err == nil && len(suffix) <= maxRotateDigits {
			part.number = int(number) + 1
			return part, true
		}
		if when, rest := CutTimes(suffix); !when.IsZero() && rest == "" {
			part.rotated = when.Time
			return part, true
		}
	}
	return LogFile{}, false
}

func (f LogFile) isLive() bool { return f.number == 0 && f.rotated.IsZero() }

// Compare puts the older part of one log first. It is zero for a file and its compressed twin.
func (f LogFile) Compare(other LogFile) int {
	if f.isLive() != other.isLive() {
		if f.isLive() {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(other.number, f.number), f.rotated.Compare(other.rotated))
}

// RotatedLogs finds the paths that are parts of one log. It returns the indexes of each log's parts,
// the oldest first. A file and its compressed twin stand together; see [AreTwins].
func RotatedLogs(paths []string) [][]int {
	var logs [][]int
	byLog, parts := map[string]int{}, map[int]LogFile{}
	for i, file := range paths {
		part, isLog := ReadLogName(file)
		if !isLog {
			continue
		}
		if _, known := byLog[part.Log]; !known {
			byLog[part.Log], logs = len(logs), append(logs, nil)
		}
		parts[i], logs[byLog[part.Log]] = part, append(logs[byLog[part.Log]], i)
	}
	for _, log := range logs {
		slices.SortStableFunc(log, func(a, b int) int { return parts[a].Compare(parts[b]) })
	}
	return slices.DeleteFunc(logs, func(log []int) bool {
		newest := parts[log[len(log)-1]]
		return parts[log[0]].Compare(newest) == 0 || !newest.isLive() && namesDumps(path.Base(newest.Log))
	})
}

// AreTwins reports whether two paths differ only in their compression.
func AreTwins(a, b string) bool { return uncompressed(a) == uncompressed(b) }

// namesDumps reports whether a name is like jstack.log, whose numbers a shell loop counts upwards.
func namesDumps(name string) bool {
	return slices.ContainsFunc(nameWords(strings.TrimSuffix(name, ".log")), func(word string) bool { return among(formatWords, word) })
}
