//go:build browser

package browsertest

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// startServer runs "taskdump serve" until the test ends, and points "taskdump upload" at it.
func startServer(t *testing.T, token string, flags ...string) (address string) {
	t.Setenv("TASKDUMP_TOKEN", token)
	command := exec.CommandContext(t.Context(), binary, append([]string{"serve", "--addr", "127.0.0.1:0", "--data", t.TempDir()}, flags...)...)
	log, err := command.StderrPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("the server cannot be started")
	}
	t.Cleanup(func() { _ = command.Wait() }) // The test's context has killed it.
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := regexp.MustCompile(`listening on ([^"]+)`).FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			t.Setenv("TASKDUMP_SERVER", found[1])
			return found[1]
		}
	}
	t.Fatal("the server did not start")
	return ""
}

func uploadCase(t *testing.T, name string, flags ...string) (link string) {
	return strings.TrimSpace(taskdump(t, append([]string{"upload", fixture(name)}, flags...)...))
}

// dropOnPage drags files or folders from the desktop onto the page.
func dropOnPage(b *tab, paths ...string) {
	b.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, DragOperationsMask: 1}
	for _, path := range paths {
		whole, err := filepath.Abs(path)
		if err != nil {
			b.t.Fatal(err)
		}
		data.Files = append(data.Files, whole)
	}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if _, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 300, Y: 160, Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
	b.waitFor(`!document.querySelector("#chosen").hidden`)
}

func pasteOnPage(b *tab, text string) {
	eval[bool](b, `{ const clipboardData = new DataTransfer(); clipboardData.setData("text/plain", `+quote(text)+`);
		document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true})) }`)
}

func fillIn(b *tab, selector, text string) {
	b.t.Helper()
	b.click(selector)
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		b.t.Fatal(err)
	}
}

// arriveAt waits for a page that has an element.
func arriveAt(b *tab, selector string) {
	b.t.Helper()
	b.waitFor(`document.querySelector(` + quote(selector) + `)`)
	b.settle()
}

// expectStatus claims the errors that the browser logs for answers with this status.
func expectStatus(b *tab, status int) {
	b.t.Helper()
	for _, message := range b.takeErrors() {
		if !strings.Contains(message, fmt.Sprint("status of ", status)) {
			b.t.Errorf("the browser reported: %s", message)
		}
	}
}

func deadlockLog(t *testing.T) string {
	text, err := os.ReadFile(filepath.Join(fixture("go-deadlock-sigquit"), "ledger.log"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestServerTakesADroppedFolder(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	b.open(address)
	b.wantText("#reports", "No reports yet")
	dropOnPage(b, fixture("go-fleet-outlier"))
	b.wantText("#chosen", "input/quotes-1/", "more")
	fillIn(b, "#service", "quotes")
	b.press(kb.Enter)
	arriveAt(b, "#findings")
	b.wantText("body", "6 processes", "service: quotes")
	b.click(`a[href="../"]`)
	arriveAt(b, ".report-list")
	b.wantText(".report-list", "· leak", "quotes", "6 processes")
}

func TestServerTakesAPasteAndSaysWhatIsNoDump(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	b.open(address)
	b.click("#send")
	b.wantText("#failure", "Drop, choose or paste")
	fillIn(b, "#text", "the service is slow\n")
	b.click("#send")
	b.waitFor(`document.querySelector("#failure").textContent.includes("No dump found: pasted.txt")`)
	expectStatus(b, http.StatusUnprocessableEntity)

	fillIn(b, "#text", deadlockLog(t))
	b.click("#send")
	arriveAt(b, "#findings")
	b.wantText("#findings", "Accounts.Balance")

	b.open(address)
	pasteOnPage(b, deadlockLog(t))
	b.wantText("#chosen", "pasted-1.txt")
	b.press(kb.Enter)
	arriveAt(b, "#findings")
}

func TestServerShowsProgressAndCancels(t *testing.T) {
	server, err := url.Parse(startServer(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	// The proxy reads no upload until it is told to, so the bar stands part of the way.
	proceed := make(chan struct{})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			select {
			case <-proceed:
			case <-t.Context().Done():
			}
		}
		httputil.NewSingleHostReverseProxy(server).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	large := filepath.Join(t.TempDir(), "large.log")
	if err := os.WriteFile(large, []byte(strings.Repeat("INFO request served\n", 2<<20)+deadlockLog(t)), 0o600); err != nil {
		t.Fatal(err)
	}
	b := newTab(t)
	b.open(proxy.URL)
	dropOnPage(b, large)
	for _, cancel := range []bool{true, false} {
		b.click("#send")
		b.waitFor(`(bar => bar.value > 0 && bar.value < 1)(document.querySelector("progress"))`)
		b.wantText("#sending", "Sent", "of 40.1 MiB")
		if cancel {
			b.click("#sending button")
			b.wantCount("#sending", 0)
		}
	}
	close(proceed)
	arriveAt(b, "#findings")
	b.open(proxy.URL)
	b.wantCount(".report-list li", 1)
}

func TestServerListsFiltersAndDeletes(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	const odd = `<img src=x onerror=alert(1)>"&`
	uploadCase(t, "go-leak-series", "--service", "quotes")
	uploadCase(t, "go-deadlock-sigquit", "--service", odd)
	uploadCase(t, "go-healthy-series")
	b.open(address + "/?limit=2")
	b.wantText(".report-list", "No findings", odd)
	b.click(`a[rel=next]`)
	b.waitFor(`document.querySelectorAll(".report-list li").length === 1`)

	b.open(address)
	b.click(".report-list .report-tag")
	b.waitFor(`document.querySelector("#filter [name=service]")?.value === ` + quote(odd))
	b.wantCount(".report-list li", 1)

	b.open(address)
	eval[string](b, `document.querySelector("#filter select").value = "leak"`)
	b.click("#filter button")
	arriveAt(b, "#filter a")
	b.wantText(".report-list", "Quoter.lookup")
	eval[bool](b, `(window.confirm = () => true)()`)
	b.click("[data-delete]")
	arriveAt(b, ".nothing")
	b.open(address)
	b.wantCount(".report-list li", 2)
}

func TestServerShowsAFindingsHistory(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	first := uploadCase(t, "go-leak-series", "--service", "quotes-eu")
	uploadCase(t, "go-leak-series", "--service", "quotes-us", "--incident", strings.Repeat("long", 50))
	b.open(uploadCase(t, "go-leak-series", "--service", "quotes-eu"))
	b.click(`a[href^="../findings/"]`)
	arriveAt(b, "#history")
	b.wantText("#history", "Quoter.lookup", "First seen", "Last seen", "3 reports")
	b.wantText("#services", "quotes-eu", "quotes-us")
	if link := eval[string](b, `document.querySelector("#history dd a").href`); !strings.HasPrefix(link, first) {
		t.Errorf("first seen leads to %s, want %s", link, first)
	}
	b.resize(360, 740)
	b.wantNoSideScroll()
	b.open(address)
	b.wantNoSideScroll()
}

func TestServerSignInLeadsBackToTheLink(t *testing.T) {
	const token = "a-token-that-is-long-enough"
	address, b := startServer(t, token), newTab(t)
	link := uploadCase(t, "go-leak-series") + "#inputs"
	run(b, "open the link", chromedp.Navigate(link))
	arriveAt(b, "#signin")
	fillIn(b, "[name=token]", "wrong")
	b.press(kb.Enter)
	arriveAt(b, "[role=alert]")
	fillIn(b, "[name=token]", token)
	b.press(kb.Enter)
	arriveAt(b, "#inputs")
	if at := eval[string](b, `location.href + document.cookie`); at != link {
		t.Errorf("the address and the cookies that a script sees are %q, want %q", at, link)
	}

	b.open(address)
	pasteOnPage(b, deadlockLog(t))
	b.click("#send")
	arriveAt(b, "#findings")

	// A page on another port is of the same site, so the browser sends the cookie with its form.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><form method="post" action="%s/api/v1/reports"><button>Send</button></form>`, address)
	}))
	defer other.Close()
	expectStatus(b, http.StatusUnauthorized)
	b.open(other.URL)
	b.click("button")
	b.waitFor(`document.body.innerText.includes("another Origin")`)
	expectStatus(b, http.StatusForbidden)

	b.open(address)
	b.click(".top button")
	arriveAt(b, "#signin")
	expectStatus(b, http.StatusUnauthorized)
}
