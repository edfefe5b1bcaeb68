package render_test

import (
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"taskdump/report"
	"taskdump/report/render"
)

func markdownOf(t *testing.T, r *report.Report, options render.MarkdownOptions) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return render.Markdown(w, r, options) })
}

var (
	elementPattern = regexp.MustCompile(`<!--|</?(\w+)`)
	codePattern    = regexp.MustCompile(`(?s)<code.*?</code>`)
	tagPattern     = regexp.MustCompile(`<[^>]*>`)
	// What trackers act on in text: mentions, references, emoji, math, macros, hashes and quick actions.
	activePattern = regexp.MustCompile(`[@#!~$&{\[\]\\*_^<>|]|%\w|:\w+:|\w://|www\.|[A-Z]+-\d|\b[0-9a-f]{7,}\b|(?m:^/)`)
)

// inTicket renders Markdown as GitHub does. It fails if a tracker would act on the text outside code,
// and returns the page's elements and its text.
func inTicket(t *testing.T, markdown string) (elements []string, text string) {
	t.Helper()
	page := written(t, func(w io.Writer) error {
		return goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Convert([]byte(markdown), w)
	})
	prose := html.UnescapeString(tagPattern.ReplaceAllString(codePattern.ReplaceAllString(page, "code"), ""))
	if active := activePattern.FindString(prose); active != "" {
		t.Fatalf("%q is outside code in:\n%s", active, markdown)
	}
	elements = slices.DeleteFunc(elementPattern.FindAllString(page, -1), func(element string) bool { return strings.HasSuffix(element, "code") })
	return elements, html.UnescapeString(tagPattern.ReplaceAllString(page, ""))
}

func TestMarkdownSaysWhatTheReportSays(t *testing.T) {
	eachCase(t, func(t *testing.T, r *report.Report) {
		_, text := inTicket(t, markdownOf(t, r, render.MarkdownOptions{All: true}))
		for _, f := range r.Findings {
			for _, want := range []string{f.Title, f.Site.Function, f.So, f.Fix, f.ID} {
				if !strings.Contains(text, strings.ReplaceAll(want, "`", "'")) {
					t.Errorf("no %q in:\n%s", want, text)
				}
			}
		}
	})
}

func FuzzMarkdownKeepsItsShape(f *testing.F) {
	for _, words := range []string{
		"</script><img src=x onerror=alert(1)>", "@oncall @org/team", "#12 GH-12 OPS-12 !3 ~bug deadbee1 :fire: $x$", "[a](http://evil.test) ![b](c) [^1]",
		"www.evil.test me@evil.test https://evil.test", "`a` ``b`` ` ```", "```\n# heading\n/close", "a | b \\| c \\", "**a** _b_ ~~c~~ &lt;", "1. one", "12) one",
		"- [ ] item", "---", "===", "> quote", "    code", "{code} [~admin]", "\x1b[2J\u202e\xff", `("(`, "a\u00a0@b", "x` `@y",
	} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		if strings.TrimSpace(words) == "" || regexp.MustCompile(`[a-f]{7}`).MatchString(words) {
			return // An empty field is left out, and a word of the letters a to f is a word.
		}
		want, _ := inTicket(t, markdownOf(t, reportSaying("word"), render.MarkdownOptions{All: true}))
		markdown := markdownOf(t, reportSaying(words), render.MarkdownOptions{All: true})
		if got, _ := inTicket(t, markdown); !slices.Equal(got, want) {
			t.Errorf("the elements are %v, want %v:\n%s", got, want, markdown)
		}
	})
}

func TestMarkdownFitsATicket(t *testing.T) {
	const promised = 30_000
	for _, words := range []string{strings.Repeat("x", 100_000), strings.Repeat("a.b c ", 10_000), strings.Repeat("shop.Order ", 10)} {
		r := reportSaying(words)
		r.Findings, r.Inputs, r.Gone = slices.Repeat(r.Findings, 500), slices.Repeat(r.Inputs, 500), slices.Repeat(r.Gone, 500)
		markdown := markdownOf(t, r, render.MarkdownOptions{})
		if size := len([]rune(markdown)); size > promised || !strings.Contains(markdown, "more findings") {
			t.Errorf("%d characters, for words like %q", size, words[:12])
		}
		inTicket(t, markdown)
	}
}
