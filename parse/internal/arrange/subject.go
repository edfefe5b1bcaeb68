package arrange

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"taskdump/parse/internal/stamp"
)

// A subject is what a file's path says of whose dump it is, without what says when or how it was
// taken. Replicas can print dumps that nothing else tells apart.
type subject struct{ folder, name string }

// The words of file names, each between spaces.
const (
	formatWords = " goroutine goroutines goroutineleak leak stack stacks stacktrace traceback thread threads threaddump td tdump" +
		" coroutine coroutines job jobs dump dumps jstack jcmd javacore pprof prof profile block mutex trace recording rec snapshot snap" +
		" sample capture debug with labels full stdin txt text json log out pb bin jfr gz zst copy backup bak "
	folderMoments = " before after earlier later first second third "
	timeUnits     = " s sec secs seconds m min mins minutes h hr hour hours am pm z utc st nd rd th "
	hostWords     = " pod node host server instance replica shard broker member worker pid "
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

func subjectOf(file string) subject {
	at, base := stamp.Cut(path.Base(file))
	words := nameWords(base)
	var kept []string
	for i, word := range words {
		afterKept := len(kept) > 0 && kept[len(kept)-1] == words[i-1]
		switch {
		case !isCounter(word):
			if !among(formatWords, word) && stageOfWord(word) < 0 && !among(timeUnits, word) {
				kept = append(kept, word)
			}
		case afterKept && among(hostWords, words[i-1]), inAddress(words, i):
			kept = append(kept, word)
		case afterKept && !isCounter(words[i-1]) && (!at.IsZero() || countedLater(words[i+1:])):
			kept = append(kept, word) // In web-0.goroutine-3.txt, something else counts the moments.
		}
	}
	return subject{timeless(path.Dir(file)), strings.Join(kept, " ")}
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

// isCounter reports whether a word could number a moment: 3, b, 30s or 10h15.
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

// namedApart reports whether two clusters have dumps of one format whose paths name different subjects.
// Dumps of different formats are often named with no thought of each other.
func (c *cluster) namedApart(other *cluster) bool {
	// A name that says nothing is believed to match only where the tasks could have shown otherwise.
	comparable := len(c.latest.marks) > 0 && len(other.first.marks) > 0
	for format, theirs := range other.subjects {
		ours, both := c.subjects[format]
		if both && ours != theirs && (ours.folder != theirs.folder || !comparable || ours.name != "" && theirs.name != "") {
			return true
		}
	}
	return false
}
