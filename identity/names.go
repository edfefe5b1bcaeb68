package identity

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A Name is what a file's path says of whose dump it is, and of when it was taken. Replicas can print
// dumps that nothing else tells apart.
type Name struct {
	Location
	Path string

	// Subject is the words of the file's own name that say neither when nor how it was taken.
	Subject string
	// Ordinal is the number or letter after the subject, as in web-2, if nothing shows whether it
	// counts replicas or snapshots.
	Ordinal string
	// Counters is all else that may tell one snapshot from the next. A copy has those of its original.
	Counters string

	stage int // in stages
}

// Compare orders a series by words such as "before" and "after", then by times, and then naturally.
// Folders come last, since some of a series may be in an archive and some beside it.
func (n *Name) Compare(other *Name) int {
	if order := cmp.Or(cmp.Compare(n.stage, other.stage), n.Time.Compare(other.Time.Time), CompareNames(n.TimeFolders, other.TimeFolders)); order != 0 {
		return order
	}
	return cmp.Or(CompareNames(path.Base(n.Path), path.Base(other.Path)), CompareNames(n.Path, other.Path))
}

// CountsOnTo reports whether later is named as a further dump of n's series is: by a number, a time or such a word.
func (n *Name) CountsOnTo(later *Name) bool {
	return n.Compare(later) < 0 && (n.stage != later.stage || NumberedAlike(n.Path, later.Path))
}

// The words of file names, each between spaces.
const (
	formatWords = " goroutine goroutines goroutineleak leak stack stacks stacktrace traceback thread threads threaddump td tdump" +
		" coroutine coroutines job jobs dump dumps jstack jcmd javacore pprof prof profile block mutex trace recording rec snapshot snap" +
		" sample capture debug with labels full stdin txt text json log out pb bin jfr gz zst copy backup bak "
	timeUnits = " s sec secs seconds m min mins minutes h hr hour hours am pm z utc st nd rd th "
	hostWords = " pod node host server instance replica shard broker member worker pid "
)

// stages are the words that place a dump in a series, earliest first. A name with none is at plainStage.
var stages = [...]string{
	" yesterday before pre base baseline initial start begin first one early earlier old older good healthy normal idle morning ",
	" ",
	" second two mid middle during load busy then again noon ",
	" third three peak evening ",
	" fourth four night ",
	" fifth five ",
	" after post late later new newer now today bad stuck hung hang leaking ",
	" last latest end final ",
}

const plainStage = 1

func stageOfWord(word string) int {
	return slices.IndexFunc(stages[:], func(words string) bool { return among(words, word) })
}

// stage returns the place in [stages] of a file's name, or else of its folder's.
func stage(file string) int {
	for _, word := range slices.Concat(nameWords(path.Base(file)), []string{strings.ToLower(path.Base(path.Dir(file)))}) {
		if i := stageOfWord(word); i >= 0 {
			return i
		}
	}
	return plainStage
}

func among(words, word string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// copyMark matches what file managers, browsers and people add to the name of a copy.
var copyMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i) ?\(\d+\)|\bcopy(?: \d+| of)\b|\.orig$`) })

// ReadName reads a path with forward slashes.
func ReadName(file string) *Name {
	n := &Name{Location: Locate(file), Path: file, stage: stage(file)}
	words := nameWords(copyMark().ReplaceAllString(n.File, ""))
	var kept, counters []string
	for i, word := range words {
		afterKept := len(kept) > 0 && kept[len(kept)-1] == words[i-1]
		afterSubject := afterKept && !isCounter(words[i-1])
		switch {
		case stageOfWord(word) >= 0:
			counters = append(counters, word)
		case !isCounter(word):
			if !among(formatWords, word) && !among(timeUnits, word) {
				kept = append(kept, word)
			}
		case afterKept && among(hostWords, words[i-1]), inAddress(words, i):
			kept = append(kept, word)
		case afterSubject && (n.Time.Clock || countedLater(words[i+1:])):
			kept = append(kept, word) // In web-0.goroutine-3.txt, something else counts the snapshots.
		case afterSubject && isOrdinal(word) && !continuesNumber(words[i+1:]):
			n.Ordinal = word
		case i == 0 || words[i-1] != "debug":
			counters = append(counters, word)
		}
	}
	n.Subject, n.Counters = strings.Join(kept, " "), strings.Join(counters, " ")
	return n
}

// isOrdinal reports whether a counter could number a replica: 2, 02 or b, but neither 002 nor 30s.
func isOrdinal(counter string) bool {
	return len(counter) == 1 || strings.Trim(counter, digits) == "" && (len(counter) == 2 || counter[0] != '0')
}

// continuesNumber reports whether the words after a number make a time of it, as in 10-59-58 or 5-min.
func continuesNumber(words []string) bool {
	return len(words) > 0 && (isCounter(words[0]) || among(timeUnits, words[0]))
}

// nameWords splits a name at punctuation, at a capital, and before the number that ends a word.
func nameWords(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	var words []string
	for word := range strings.FieldsFuncSeq(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		stem := strings.TrimRight(word, digits)
		if stem == "" || stem == word || strings.ContainsAny(stem, digits) {
			words = append(words, word)
		} else {
			words = append(words, stem, word[len(stem):])
		}
	}
	return words
}

// isCounter reports whether a word could number a snapshot: 3, b, 30s or 10h15.
func isCounter(word string) bool {
	if len(word) == 1 {
		return true
	}
	return isDigit(word[0]) && !slices.ContainsFunc(strings.FieldsFunc(word, unicode.IsDigit), func(unit string) bool {
		return unit != "t" && !among(timeUnits, unit)
	})
}

// countedLater reports whether words have a counter that stands apart from what came before them.
func countedLater(words []string) bool {
	for i := 1; i < len(words); i++ {
		if isCounter(words[i]) && !isCounter(words[i-1]) && words[i-1] != "debug" {
			return true
		}
	}
	return false
}

// inAddress reports whether a word is one of four numbers that read as a private IP address.
func inAddress(words []string, i int) bool {
	const parts = 4
	isNoPart := func(word string) bool {
		return len(word) > 3 || strings.Trim(word, digits) != "" || len(word) > 1 && word[0] == '0'
	}
	for first := max(i-parts+1, 0); first <= min(i, len(words)-parts); first++ {
		if among(" 10 100 172 192 ", words[first]) && !slices.ContainsFunc(words[first:first+parts], isNoPart) {
			return true
		}
	}
	return false
}
