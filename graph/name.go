package graph

import "strconv"

// A Name is a task's name with its serial number split off, so that "worker-1" to "worker-100000"
// share one string. Tasks with one stem usually belong to one pool.
type Name struct {
	Stem   StringID
	serial uint32 // the number plus one; zero if the name does not end in one
}

const maxSerialDigits = 9

// InternName splits and interns a task's name. It does not retain the slice.
func (s *Symbols) InternName(name []byte) Name {
	start := len(name)
	for start > 0 && len(name)-start < maxSerialDigits && name[start-1]-'0' <= 9 {
		start--
	}
	// Leading zeros stay in the stem, or the name would not come back as it was.
	for start < len(name)-1 && name[start] == '0' {
		start++
	}
	if start == len(name) {
		return Name{Stem: s.InternBytes(name)}
	}
	var number uint32
	for _, digit := range name[start:] {
		number = number*10 + uint32(digit-'0')
	}
	return Name{s.InternBytes(name[:start]), number + 1}
}

// Serial returns the number that the name ends in, if it does.
func (n Name) Serial() (int, bool) { return int(n.serial) - 1, n.serial != 0 }

// Name returns the whole name.
func (s *Symbols) Name(n Name) string {
	if number, ok := n.Serial(); ok {
		return s.String(n.Stem) + strconv.Itoa(number)
	}
	return s.String(n.Stem)
}
