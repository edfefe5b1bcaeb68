package parse

import "bytes"

// An unread is a [notDump] that was not searched, and so may hide a dump.
type unread struct{ notDump }

func (u unread) Unwrap() error { return u.notDump }

// foreign names the binary files that people take for something readable here.
var foreign = []struct {
	magic  string
	reason notDump
}{
	{"BZh91AY", "it is compressed with bzip2, which is not read; unpack it first"},
	{"\xfd7zXZ\x00", "it is compressed with xz, which is not read; unpack it first"},
	{"7z\xbc\xaf\x27\x1c", "it is a 7z archive, which is not read; unpack it first"},
	{"Rar!\x1a\x07", "it is a RAR archive, which is not read; unpack it first"},
	{"\x7fELF", "not a dump: it is a binary program or a core; a Go core is read by taskdump analyze CORE EXECUTABLE"},
	{"JAVA PROFILE ", "not a dump of threads: it is a Java heap dump"},
}

// notText says why a file with this head is not worth searching for lines; it is empty if it is.
func notText(head []byte) notDump {
	for _, kind := range foreign {
		if bytes.HasPrefix(head, []byte(kind.magic)) {
			return kind.reason
		}
	}
	const sample = 4 << 10
	head = head[:min(len(head), sample)]
	var zeros [2]int // at even and at odd offsets
	controls := 0
	for i, c := range head {
		switch {
		case c == 0: // A log that was truncated under its writer starts with these, so they prove nothing.
			zeros[i%2]++
		case c < '\a', '\r' < c && c < ' ' && c != '\x1b':
			controls++
		}
	}
	switch {
	case controls > 2+len(head)/50:
		return "not a dump: it is binary data of no known format"
	case max(zeros[0], zeros[1]) > len(head)/3 && min(zeros[0], zeros[1]) <= len(head)/50:
		return "it looks like UTF-16 text without a byte order mark; convert it to UTF-8"
	}
	return ""
}
