//go:build browser

package browsertest

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience is how long any one step may take on a busy machine, where Firefox needs most of a minute to start.
const patience = 3 * time.Minute

// eventually reports whether a condition comes to hold within patience.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// A page is what a browser's driver can do with one tab.
type page interface {
	navigate(url string) error
	evaluate(expression string) (json.RawMessage, error)
	click(selector string) error
	press(keys string) error // package kb names the special keys
	insert(text string) error
	chooseFiles(selector string, paths []string) error
	resize(width, height int64) error
	prefer(scheme string) error // the system's colours, light or dark, for the next page that is opened
	disableScripts() error
	close()
}

// A tab is one page in the browser. Any step that fails ends the test.
type tab struct {
	t    testing.TB
	page page

	mutex  sync.Mutex
	errors []string
}

// newTab opens a blank tab of desktop size. The test fails if a page in it throws, breaks its
// Content-Security-Policy or fails to load something, unless takeErrors has claimed that.
func newTab(t testing.TB) *tab {
	t.Helper()
	if *inFirefox {
		return openTab(t, openInFirefox)
	}
	return newChromiumTab(t)
}

// newChromiumTab is newTab for the tests that need what only Chromium's driver can do.
func newChromiumTab(t testing.TB) *tab {
	t.Helper()
	return openTab(t, openInChromium)
}

func openTab(t testing.TB, open func(report func(problem string)) (page, error)) *tab {
	t.Helper()
	b := &tab{t: t}
	var err error
	b.page, err = open(func(problem string) {
		if strings.Contains(problem, "/favicon.ico") {
			return // A browser asks for the icon of an answer that is not HTML, at a time of its own.
		}
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.errors = append(b.errors, problem)
	})
	b.must("open a tab", err)
	t.Cleanup(func() {
		b.page.close()
		for _, message := range b.takeErrors() {
			t.Errorf("the browser reported: %s", message)
		}
	})
	b.resize(1280, 800)
	return b
}

// chromium returns the driver of a tab that newChromiumTab opened.
func (b *tab) chromium() *chromiumPage { return b.page.(*chromiumPage) }

// takeErrors returns the browser's errors since the last call.
func (b *tab) takeErrors() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	taken := b.errors
	b.errors = nil
	return taken
}

func (b *tab) must(what string, err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
}

// eval returns the value of a JavaScript expression: a primitive, or arrays of them.
func eval[T any](b *tab, expression string) (value T) {
	b.t.Helper()
	text, err := b.page.evaluate(expression)
	if b.must(expression, err); len(text) > 0 {
		b.must(expression, json.Unmarshal(text, &value))
	}
	return value
}

// quote returns text as a JavaScript string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}

// open loads an address afresh, even if only its fragment is new.
func (b *tab) open(url string) {
	b.t.Helper()
	b.must("leave the page", b.page.navigate("about:blank"))
	b.must("open "+url, b.page.navigate(url))
	b.settle()
}

// settle waits until the page has drawn what its address asks for.
func (b *tab) settle() {
	b.t.Helper()
	b.waitFor(`document.readyState === "complete" && [undefined, location.hash].includes(document.body.dataset.shown)`)
}

// waitFor waits until a JavaScript condition holds, also across a navigation.
func (b *tab) waitFor(condition string) {
	b.t.Helper()
	var lastErr error
	if !eventually(func() bool {
		holds, err := b.page.evaluate("Boolean(" + condition + ")")
		lastErr = err
		return string(holds) == "true"
	}) {
		b.t.Fatalf("waiting for %s: %v; the browser reported %q", condition, lastErr, b.takeErrors())
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.waitFor(`document.querySelector(` + quote(selector) + `)?.checkVisibility()`)
	b.must("click "+selector, b.page.click(selector))
	b.settle()
}

// press types into whatever has the focus. Package kb names the special keys.
func (b *tab) press(keys string) {
	b.t.Helper()
	b.must(fmt.Sprintf("press %q", keys), b.page.press(keys))
	b.settle()
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	b.must("resize", b.page.resize(width, height))
}

// texts returns the text of each visible element that matches, with runs of space made one.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, `[...document.querySelectorAll(`+quote(selector)+`)]
		.filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`)
}

// wantText checks that each phrase can be seen in the elements that match.
func (b *tab) wantText(selector string, phrases ...string) {
	b.t.Helper()
	text := strings.Join(b.texts(selector), "\n")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Errorf("%s does not show %q, but:\n%.2000s", selector, phrase, text)
		}
	}
}

// wantCount checks how many visible elements match.
func (b *tab) wantCount(selector string, want int) {
	b.t.Helper()
	if got := len(b.texts(selector)); got != want {
		b.t.Errorf("%d of %s are shown, want %d", got, selector, want)
	}
}

// wantNoSideScroll checks that the page is no wider than the window.
func (b *tab) wantNoSideScroll() {
	b.t.Helper()
	if over := eval[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		b.t.Errorf("%s is %d pixels too wide", eval[string](b, "location.href"), over)
	}
}
