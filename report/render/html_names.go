package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"taskdump/report"
	"taskdump/report/internal/callstack"
)

// A codeName is a frame in the parts between which a line had best break.
type codeName struct {
	Package string // a Go import path up to its last slash, or a JVM package with its dot
	Name    string
	Place   string // such as "(Cart.java:41)"
}

var jvmPackage = regexp.MustCompile(`^((?:[a-z_][\w-]*\.)+)[^.]+\.`)

// codeNameOf goes by the frame's file if the runtime is empty.
func codeNameOf(frame report.Frame, runtime string) codeName {
	end := 0
	if strings.HasPrefix(runtime, "Go") || strings.HasSuffix(frame.File, ".go") {
		end = strings.LastIndexByte(frame.Function[:strings.IndexAny(frame.Function+" ", "([ ")], '/') + 1
	} else if parts := jvmPackage.FindStringSubmatchIndex(frame.Function); parts != nil {
		end = parts[3]
	}
	return codeName{frame.Function[:end], frame.Function[end:], strings.TrimSpace(strings.TrimPrefix(place(frame), frame.Function))}
}

// shortName is the length of a name that fits any line of a phone.
const shortName = 24

var namePiece = regexp.MustCompile(`[./$]*[^./$]+[./]*|[./$]+`)

// pieces splits a name where it may break if it is longer than a line: after a dot or a slash, and before a dollar.
func pieces(name string) []string {
	if len(name) <= shortName {
		return []string{name}
	}
	return namePiece.FindAllString(name, -1)
}

// pathParts splits a path after each slash, if it is longer than a line.
func pathParts(path string) []string {
	if len(path) <= shortName {
		return []string{path}
	}
	return strings.SplitAfter(path, "/")
}

// A sentencePart is plain text, a name that must not break, or a link.
type sentencePart struct {
	Text, URL string
	Whole     bool
}

var (
	// taskMention matches the ways in which a finding names tasks.
	taskMention = regexp.MustCompile(`"[^"]+"|\B#\d+\b|\bgoroutine \d+\b`)
	unbreakable = regexp.MustCompile(taskMention.String() + `|\(line \d+\)\S*|[^\s"]*\w\w[.$/]\w\w[^\s"]*`)
)

func splitSentence(text string, linkTo func(name string) string) []sentencePart {
	var parts []sentencePart
	from := 0
	for _, at := range unbreakable.FindAllStringIndex(text, -1) {
		name := text[at[0]:at[1]]
		parts, from = append(parts, sentencePart{Text: text[from:at[0]]}, sentencePart{name, linkTo(name), true}), at[1]
	}
	return append(parts, sentencePart{Text: text[from:]})
}

// namedTasks returns the tasks that some findings mention, by the words of each mention. A name with an
// N for its numbers stands for all the threads of a pool.
func namedTasks(tasks *report.Tasks, findings []*report.Finding) map[string][]int {
	byName, byID := map[string]string{}, map[uint64][]string{}
	for _, f := range findings {
		text := strings.Join(slices.Concat([]string{f.Title, f.Doing, f.So, f.Fix}, f.Why, f.Chain, f.Symptoms), "\n")
		for _, mention := range taskMention.FindAllString(text, -1) {
			if name, quoted := strings.CutPrefix(mention, `"`); quoted {
				byName[strings.TrimSuffix(name, `"`)] = mention
			} else if id, _ := strconv.ParseUint(mention[strings.IndexAny(mention, "# ")+1:], 10, 64); id != 0 && !slices.Contains(byID[id], mention) {
				byID[id] = append(byID[id], mention)
			}
		}
	}
	if len(byName)+len(byID) == 0 {
		return nil
	}
	named := map[string][]int{}
	for i := range tasks.Len() {
		name := tasks.Name(i)
		mentions := byID[tasks.ID[i]]
		if mention := byName[name]; mention != "" {
			mentions = append(slices.Clip(mentions), mention)
		} else if len(byName) > 0 && name != "" {
			if mention = byName[callstack.NamePattern(name)]; mention != "" {
				mentions = append(slices.Clip(mentions), mention)
			}
		}
		for _, mention := range mentions {
			named[mention] = append(named[mention], i)
		}
	}
	return named
}
