package text

import "bytes"

// A list is the envelope of lines that hold many lines of a dump as separate JSON strings: an
// array of them, or of records, as a log service's API returns it.
type list struct {
	key  []byte // what stands before each string; empty in an array
	text []byte
}

// listOf returns the list of which the string that starts at the given offset is an item, or nil.
func listOf(line []byte, at int) *list {
	const fewest = 3
	value := bytes.TrimSuffix(quoted(line[at+1:]), []byte(`\n`))
	if bytes.Contains(value, []byte(`\n`)) || bytes.IndexByte(line[:at], '[') < 0 {
		return nil
	}
	x := &list{key: bytes.Clone(keyBefore(line[:at]))}
	var out payload
	if !x.open(line, &out) || bytes.Count(out.text, newline)+1 < fewest {
		return nil
	}
	return x
}

func (x *list) open(line []byte, out *payload) bool {
	x.text = x.text[:0]
	inArray, end := false, 0
	for at, value := range quotedValues(line) {
		between := line[end:at]
		end = min(at+len(value)+len(`""`), len(line))
		if mark := bytes.LastIndexAny(between, "[]{}"); mark >= 0 {
			inArray = between[mark] == '[' && isBlank(between[mark+1:])
		}
		if len(x.key) == 0 && inArray || len(x.key) > 0 && bytes.HasSuffix(line[:at], x.key) {
			if x.text = appendUnescaped(x.text, value); len(value) == 0 || !bytes.HasSuffix(x.text, newline) {
				x.text = append(x.text, '\n')
			}
		}
	}
	*out = payload{text: bytes.TrimSuffix(x.text, newline)}
	return len(x.text) > 0
}
