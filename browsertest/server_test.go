//go:build browser

package browsertest

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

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
	watchReading(b)
	data := &input.DragData{Items: []*input.DragDataItem{}, DragOperationsMask: 1, Files: absolute(b, paths)}
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if _, err := chromedp.Call(b.chromium().ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 300, Y: 160, Data: data}); err != nil {
			b.t.Fatal(err)
		}
	}
	awaitRead(b)
}

// chooseOnPage answers a file picker: #files with files, or #folder with a folder.
func chooseOnPage(b *tab, picker string, paths ...string) {
	b.t.Helper()
	watchReading(b)
	b.must("choose files", b.page.chooseFiles(picker, absolute(b, paths)))
	awaitRead(b)
}

// watchReading lets awaitRead tell when the page has drawn its list of files anew.
func watchReading(b *tab) {
	eval[bool](b, `{ window.listed = false; new MutationObserver(() => { window.listed = true }).observe(document.querySelector("#chosen ul"), {childList: true}); true }`)
}

func awaitRead(b *tab) {
	b.t.Helper()
	b.waitFor(`window.listed`)
}

func absolute(b *tab, paths []string) (all []string) {
	for _, path := range paths {
		whole, err := filepath.Abs(path)
		if err != nil {
			b.t.Fatal(err)
		}
		all = append(all, whole)
	}
	return all
}

func pasteOnPage(b *tab, text string) { pasteValueOf(b, quote(text)) }

// pasteValueOf pastes what a JavaScript expression gives. Firefox's own ClipboardEvent drops the data that a script gives it.
func pasteValueOf(b *tab, expression string) {
	eval[bool](b, `{ const clipboardData = new DataTransfer(); clipboardData.setData("text/plain", `+expression+`);
		document.body.dispatchEvent(Object.assign(new Event("paste", {bubbles: true, cancelable: true}), {clipboardData})) }`)
}

func fillIn(b *tab, selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.must("type", b.page.insert(text))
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

const (
	writeToken = "a-token-that-is-long-enough"
	readToken  = "a-token-that-only-reads"
)

// signIn fills in the sign-in page, and waits for a page that has an element.
func signIn(b *tab, token, selector string) {
	b.t.Helper()
	arriveAt(b, "#signin")
	fillIn(b, "[name=token]", token)
	b.press(kb.Enter)
	arriveAt(b, selector)
	expectStatus(b, http.StatusUnauthorized)
}

// awaitText waits until an element shows a phrase.
func awaitText(b *tab, selector, phrase string) {
	b.t.Helper()
	b.waitFor(`document.querySelector(` + quote(selector) + `)?.innerText.includes(` + quote(phrase) + `)`)
}

func wantValue(b *tab, selector, want string) {
	b.t.Helper()
	if got := eval[string](b, `document.querySelector(`+quote(selector)+`).value`); got != want {
		b.t.Errorf("%s holds %.80q, want %.80q", selector, got, want)
	}
}

func TestServerListsFiltersAndDeletes(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	const odd = `<img src=x onerror=alert(1)>"&`
	uploadCase(t, "go-leak-series", "--service", "Quotes-EU")
	uploadCase(t, "go-deadlock-sigquit", "--service", odd)
	uploadCase(t, "go-healthy-series")
	b.open(address + "/?limit=2")
	uploaded, err := time.Parse(time.RFC3339, eval[string](b, `document.querySelector(".report-list time").dateTime`))
	if err != nil {
		t.Fatal(err)
	}
	b.wantText("#reports", "1–2 of 3 reports", "No findings", odd, uploaded.Format("2 Jan 2006"))
	b.click(`a[rel=next]`)
	awaitText(b, "#count", "3 of 3 reports")
	b.wantCount(".report-list li", 1)

	b.open(address)
	b.click(".report-list .report-tag")
	awaitText(b, "#applied", odd)
	b.wantCount(".report-list li", 1)
	wantValue(b, "#service", "")

	b.open(address)
	eval[string](b, `document.querySelector("#filter [name=from]").value = `+quote(uploaded.AddDate(0, 0, 1).Format(time.DateOnly)))
	b.click("#filter button")
	awaitText(b, ".nothing", "No report matches")

	b.open(address)
	fillIn(b, "#filter [name=tag]", "tes-eu")
	b.press(kb.Enter)
	arriveAt(b, "#applied")
	b.wantText("#reports", "1 report", "Quoter.lookup")
	b.wantCount("#deleted", 0)
	b.click(".report-delete")
	awaitText(b, "#delete", "Quotes-EU")
	b.click("#delete button")
	arriveAt(b, ".nothing")
	b.wantText("#deleted", "The report is deleted")
	wantValue(b, "#filter [name=tag]", "tes-eu")
	b.open(address)
	b.wantCount(".report-list li", 2)
}

func TestServerReportHasDeleteAndSignOut(t *testing.T) {
	startServer(t, writeToken)
	b := newTab(t)
	doomed, kept := uploadCase(t, "go-leak-series", "--service", "quotes"), uploadCase(t, "go-healthy-series")
	b.open(doomed)
	signIn(b, writeToken, "#findings")
	b.wantText(".top", "Uploaded", "service: quotes")
	b.click(`.top a[href$="/delete"]`)
	arriveAt(b, "#delete")
	b.click("#delete a")
	arriveAt(b, "#findings")
	b.click(`.top a[href$="/delete"]`)
	arriveAt(b, "#delete")
	b.click("#delete button")
	awaitText(b, "#count", "1 report")

	b.open(kept)
	b.resize(360, 740)
	b.wantNoSideScroll()
	b.click(".top form button")
	arriveAt(b, "#signin")
	b.open(kept)
	arriveAt(b, "#signin")
	expectStatus(b, http.StatusUnauthorized)
}

func TestServerShowsAReaderNoDeleteOrUpload(t *testing.T) {
	t.Setenv("TASKDUMP_READ_TOKEN", readToken)
	address, b := startServer(t, writeToken), newTab(t)
	b.open(uploadCase(t, "go-leak-series"))
	signIn(b, readToken, "#findings")
	b.wantText(".top", "Download", "Sign out")
	b.wantCount(`a[href*="/delete"]`, 0)
	b.open(address)
	b.wantText("body", "Read-only", "Quoter.lookup")
	b.wantCount(`#upload, a[href*="/delete"]`, 0)
}

func TestServerSignInLeadsBackToAnyAddress(t *testing.T) {
	address, b := startServer(t, writeToken), newTab(t)
	b.open(address + "/?tag=team:pay/eu,(a)@b!&x=[é]|'#reports")
	asked := eval[string](b, `location.href`)
	signIn(b, writeToken, "#filter")
	if at := eval[string](b, `location.href`); at != asked {
		t.Errorf("signing in leads to %s, want %s", at, asked)
	}
	b.click(".top button")
	arriveAt(b, "#signin")
	b.open(address + "/metrics")
	arriveAt(b, "#signin")
	fillIn(b, "[name=token]", writeToken)
	b.press(kb.Enter)
	awaitText(b, "body", "taskdump_reports")
	b.open("about:blank")
	b.takeErrors() // A browser asks for the icon of a page that is plain text, and the policy forbids that.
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

func TestServerShowsWhatChangedInOneService(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	crash := "panic: no stock\n\ngoroutine 1 [running]:\nexample.com/northwind/shop/v2/modules/warehouse/reservations.(*Book).Reserve()\n\t/src/book.go:5 +0x1\n"
	taskdump(t, "upload", "--service", "Stock", saveAs(t, filepath.Join(t.TempDir(), "crash.log"), crash))
	uploadCase(t, "go-leak-series", "--service", "quotes")
	b.resize(360, 740)
	b.open(address + "/history?service=stock")
	b.wantText(".nothing", "No stored report is tagged with this service")
	b.choose("#filter select", "Stock")
	b.click("#filter button")
	arriveAt(b, "#changes")
	b.wantCount(".change-rows > li", 1)
	b.wantNothingCut()
	wantValue(b, "#filter select", "Stock")
	b.click(`.change-rows a[href^="r/"]`)
	arriveAt(b, "#findings")
	b.click(`a[href^="../findings/"]`)
	arriveAt(b, "#history")
	b.wantText("#history code", "reservations.(*Book).Reserve (book.go:5)")
	b.wantNothingCut()
}

func TestServerSignInLeadsBackToTheLink(t *testing.T) {
	address, b := startServer(t, writeToken), newTab(t)
	link := uploadCase(t, "go-leak-series") + "#inputs"
	b.must("open the link", b.page.navigate(link))
	arriveAt(b, "#signin")
	fillIn(b, "[name=token]", "wrong")
	b.press(kb.Enter)
	arriveAt(b, "[role=alert]")
	fillIn(b, "[name=token]", writeToken)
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
