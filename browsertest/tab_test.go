//go:build browser

package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is how long any one step may take on a busy machine.
const patience = time.Minute

// A tab is one page in the browser. Any step that fails ends the test.
type tab struct {
	t   testing.TB
	ctx context.Context

	mutex  sync.Mutex
	errors []string
}

// newTab opens a blank tab of desktop size. The test fails if a page in it throws, breaks its
// Content-Security-Policy or fails to load something, unless takeErrors has claimed that.
func newTab(t testing.TB) *tab {
	t.Helper()
	b := &tab{t: t}
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithListener(b.listen))
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		for _, message := range b.takeErrors() {
			t.Errorf("the browser reported: %s", message)
		}
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	b.resize(1280, 800)
	return b
}

func (b *tab) listen(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, event.ExceptionDetails.Text+" "+event.ExceptionDetails.Exception.Description)
	case *log.EventEntryAdded:
		if event.Entry.Level == log.EntryLevelError {
			b.errors = append(b.errors, event.Entry.Text+" "+event.Entry.URL)
		}
	}
}

// takeErrors returns the browser's errors since the last call.
func (b *tab) takeErrors() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	taken := b.errors
	b.errors = nil
	return taken
}

func run[T any](b *tab, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// eval returns the value of a JavaScript expression.
func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// quote returns text as a JavaScript string.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}

// open loads an address afresh, even if only its fragment is new.
func (b *tab) open(url string) {
	b.t.Helper()
	run(b, "leave the page", chromedp.Navigate("about:blank"))
	run(b, "open "+url, chromedp.Navigate(url))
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
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if holds {
			return
		}
		if ctx.Err() != nil {
			b.t.Fatalf("waiting for %s: %v; the browser reported %q", condition, err, b.takeErrors())
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
	b.settle()
}

// press types into whatever has the focus. Package kb names the special keys.
func (b *tab) press(keys string) {
	b.t.Helper()
	run(b, fmt.Sprintf("press %q", keys), chromedp.KeyEvent(keys))
	b.settle()
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(width, height))
}

// prefer sets the system's colour scheme: light or dark.
func (b *tab) prefer(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) disableScripts() {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		b.t.Fatal(err)
	}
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
