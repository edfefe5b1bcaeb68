package text

import "bytes"

// noise is the envelope of lines that were altered on their way: coloured for a terminal, escaped
// by rsyslog, or given the no-break spaces of a web page or the line ends of an old Mac.
type noise struct {
	escapes bool // line ends and tabs are written \n and \t, outside any quotes
	text    []byte
}

// learnNoise reports whether the lines at the front of window need cleaning, and if so arranges it.
func (s *scanner) learnNoise(window []byte) bool {
	const sample = 4 << 10
	window = window[:min(len(window), sample)]
	switch {
	case s.depth == maxWrappings:
		return false
	case isNoisy(window):
		s.envelope = &noise{}
	case isColumn(window):
		s.envelope = &column{}
	case hasMarkup(window):
		s.envelope = markup{}
	default:
		return false
	}
	return true
}

func isNoisy(text []byte) bool {
	if bytes.IndexByte(text, '\x1b') >= 0 || bytes.Contains(text, []byte("\u00a0")) || bytes.Contains(text, []byte("\ufeff")) {
		return true
	}
	for rest, found := text, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte("#0")); found && syslogByte(rest) != 0 {
			return true
		}
	}
	for rest, found := text, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte("\r")); len(rest) > 0 && rest[0] != '\n' {
			return true
		}
	}
	return false
}

// syslogByte decodes the digits after "#0", which is how rsyslog starts a control character.
func syslogByte(digits []byte) byte {
	switch string(digits[:min(len(digits), 2)]) {
	case "11":
		return '\t'
	case "12":
		return '\n'
	case "15":
		return '\r'
	case "33":
		return '\x1b'
	}
	return 0
}

var startsNoise = [256]bool{'\x1b': true, '#': true, '\r': true, '\\': true, 0xc2: true, 0xef: true}

func (n *noise) open(line []byte, out *payload) bool {
	n.text = n.text[:0]
	for len(line) > 0 {
		plain := 0
		for plain < len(line) && !startsNoise[line[plain]] {
			plain++
		}
		if n.text, line = append(n.text, line[:plain]...), line[plain:]; len(line) == 0 {
			break
		}
		c, length := n.decode(line)
		switch line = line[length:]; c {
		case 0:
		case '\x1b':
			line = line[controlSequenceLength(line):]
		case '\r':
			// One at the very end is left over from converting the line ends twice.
			if next, _ := n.decode(line); next != '\n' && (len(line) > 0 || bytes.IndexByte(n.text, '\n') >= 0) {
				n.text = append(n.text, '\n')
			}
		default:
			n.text = append(n.text, c)
		}
	}
	*out = payload{text: n.text}
	return true
}

// decode returns the byte that the front of text stands for, or zero for none.
func (n *noise) decode(text []byte) (c byte, length int) {
	switch {
	case len(text) == 0:
		return 0, 0
	case bytes.HasPrefix(text, []byte("#0")) && syslogByte(text[2:]) != 0:
		return syslogByte(text[2:]), len("#011")
	case bytes.HasPrefix(text, []byte("\u00a0")):
		return ' ', len("\u00a0")
	case bytes.HasPrefix(text, []byte("\ufeff")): // It marks where files were joined.
		return 0, len("\ufeff")
	case n.escapes && len(text) > 1 && text[0] == '\\' && simpleEscapes[text[1]] != 0:
		return simpleEscapes[text[1]], 2
	}
	return text[0], 1
}

// controlSequenceLength measures what follows the escape byte of a colour or a cursor movement.
func controlSequenceLength(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	if end := bytes.IndexByte(text, '\a'); end > 0 && (text[0] == ']' || text[0] == '_') {
		return end + 1 // A link, a title, or the time that Buildkite puts on each line.
	}
	length := 0
	if text[0] == '[' {
		length++
	}
	for length < len(text) && ' ' <= text[length] && text[length] < '@' {
		length++
	}
	return min(length+1, len(text))
}
