//go:build browser

package browsertest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

// saveAs writes a file, and its folders, and returns its path.
func saveAs(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// smallDump returns the dump of a Go program that stands in a function.
func smallDump(function string) string {
	return "goroutine 1 [running]:\nmain." + function + "()\n\t/src/main.go:5 +0x1d\n"
}

func namesIn(t *testing.T, reportJSON string) (names []string) {
	t.Helper()
	var r struct{ Processes []struct{ Name string } }
	if err := json.Unmarshal([]byte(reportJSON), &r); err != nil {
		t.Fatal(err)
	}
	for _, process := range r.Processes {
		names = append(names, process.Name)
	}
	return names
}

// analyseOnPage presses Analyse, and checks the names of the processes in the report that opens.
func analyseOnPage(t *testing.T, b *tab, want ...string) {
	t.Helper()
	b.click("#send")
	arriveAt(b, "#findings")
	response, err := http.Get(eval[string](b, `document.querySelector('.top a[href*="/api/"]').href`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // A part of it would not decode.
	if got := namesIn(t, string(text)); !slices.Equal(got, want) {
		t.Errorf("the processes are %q, want %q", got, want)
	}
}

// behindProxy starts a server, and a proxy that passes on each request as handle sees fit.
func behindProxy(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) (address string) {
	server, err := url.Parse(startServer(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(w, r, httputil.NewSingleHostReverseProxy(server))
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestServerTakesADroppedFolder(t *testing.T) {
	address, b := startServer(t, ""), newChromiumTab(t)
	b.open(address)
	b.wantText("#reports", "No reports yet")
	b.wantText("#how", "taskdump capture --pid", "jcmd PID Thread.print")
	dropOnPage(b, fixture("go-fleet-outlier"))
	b.wantText("#chosen", "input/", "quotes-1/")
	fillIn(b, "#service", "quotes")
	b.press(kb.Enter)
	arriveAt(b, "#findings")
	b.wantText("body", "6 processes", "service: quotes")
	b.click(`a[href="../"]`)
	arriveAt(b, ".report-list")
	b.wantText(".report-list", "· leak", "quotes", "6 processes")
	wantValue(b, "#service", "")
}

func TestServerNamesAChosenFoldersProcessesAsAnalyzeDoes(t *testing.T) {
	address, b := startServer(t, ""), newChromiumTab(t)
	pods := filepath.Join(t.TempDir(), "pods")
	saveAs(t, filepath.Join(pods, "pod-a", "first.txt"), smallDump("a"))
	saveAs(t, filepath.Join(pods, "pod é;b", "second.txt"), smallDump("b"))
	for _, folder := range []string{pods, fixture("go-fleet-outlier"), fixture("go-deadlock-sigquit")} {
		b.open(address)
		chooseOnPage(b, "#folder", folder)
		analyseOnPage(t, b, namesIn(t, taskdump(t, "analyze", "--format", "json", folder))...)
	}
}

func TestServerKeepsFilesOfOneNameApart(t *testing.T) {
	address, b, dir := startServer(t, ""), newChromiumTab(t), t.TempDir()
	one := saveAs(t, filepath.Join(dir, "a", "dumps", "goroutine.txt"), smallDump("a"))
	other := saveAs(t, filepath.Join(dir, "b", "dumps", "goroutine.txt"), smallDump("b"))
	b.open(address)
	for _, file := range []string{one, other, one} {
		chooseOnPage(b, "#files", file)
	}
	analyseOnPage(t, b, "folder-1", "folder-2")

	b.open(address)
	for _, file := range []string{one, other, other} {
		chooseOnPage(b, "#folder", filepath.Dir(file))
	}
	analyseOnPage(t, b, "dumps", "dumps (2)")
}

func TestServerTakesAFileAgainAfterRefusingIt(t *testing.T) {
	address, b, dir := startServer(t, ""), newTab(t), t.TempDir()
	file := saveAs(t, filepath.Join(dir, "goroutine.txt"), "")
	b.open(address)
	chooseOnPage(b, "#files", file, saveAs(t, filepath.Join(dir, "notes.txt"), "it hangs\n"))
	b.wantText("#chosen", "It is empty")
	b.click("#send")
	awaitText(b, "#failure", "goroutine.txt: the file is empty")
	b.wantText("#failure", "Send the output of")
	expectStatus(b, http.StatusUnprocessableEntity)
	chooseOnPage(b, "#files", saveAs(t, file, deadlockLog(t)))
	b.wantCount("#chosen li", 1)
	analyseOnPage(t, b, "goroutine.txt")
}

func TestServerReplacesAChangedFileAndRemovesSingleOnes(t *testing.T) {
	address, b, dir := startServer(t, ""), newChromiumTab(t), t.TempDir()
	file := saveAs(t, filepath.Join(dir, "goroutine.txt"), smallDump("before"))
	if err := os.Chtimes(file, time.Time{}, time.Now().Add(-time.Minute)); err != nil {
		t.Fatal(err)
	}
	b.open(address)
	chooseOnPage(b, "#files", file)
	chooseOnPage(b, "#files", saveAs(t, file, deadlockLog(t)))
	b.wantCount("#chosen li", 1)
	b.wantText("#chosen", "replaces the earlier one")
	b.click("#chosen li p button")
	b.wantCount("#chosen li", 2)
	b.click(`[aria-label="Remove folder-1/goroutine.txt"]`)
	analyseOnPage(t, b, "goroutine.txt")
	b.wantText("#findings", "Accounts.Balance")

	b.open(address)
	saveAs(t, filepath.Join(dir, "other", "goroutine.txt"), smallDump("other"))
	chooseOnPage(b, "#folder", dir)
	b.click(`[aria-label="Remove other/goroutine.txt"]`)
	analyseOnPage(t, b, filepath.Base(dir))
}

func TestServerTakesALogThatGrows(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	log := saveAs(t, filepath.Join(t.TempDir(), "app.log"), deadlockLog(t))
	b.open(address)
	chooseOnPage(b, "#files", log)
	saveAs(t, log, deadlockLog(t)+"INFO started again\n")
	analyseOnPage(t, b, "app.log")
	b.wantText("#findings", "Accounts.Balance")
}

func TestServerTakesAPasteAndSaysWhatIsNoDump(t *testing.T) {
	address, b := startServer(t, ""), newTab(t)
	b.open(address)
	b.click("#send")
	awaitText(b, "#failure", "Drop, choose or paste")
	fillIn(b, "#text", "the service is slow\n")
	b.click("#send")
	awaitText(b, "#failure", "No dump found: pasted.txt")
	expectStatus(b, http.StatusUnprocessableEntity)
	fillIn(b, "#text", smallDump("a"))
	analyseOnPage(t, b, "pasted.txt")
}

func TestServerKeepsAPasteAcrossBackAndSigningIn(t *testing.T) {
	address, b := startServer(t, writeToken), newTab(t)
	// endSession does what a restart of the server would.
	endSession := func() { eval[string](b, `fetch("signout", {method: "POST", redirect: "manual"}).then(r => r.type)`) }
	wantDraft := func() {
		t.Helper()
		awaitText(b, "#chosen", "pasted-1.txt")
		b.wantCount("#chosen li", 1)
		wantValue(b, "#text", smallDump("typed"))
		wantValue(b, "#incident", "INC-7")
	}
	b.open(address)
	signIn(b, writeToken, "#upload")
	// It is more than the browser's storage holds.
	pasteValueOf(b, `"INFO request served\n".repeat(400000) + `+quote(deadlockLog(t)))
	fillIn(b, "#text", smallDump("typed"))
	fillIn(b, "#incident", "INC-7")

	endSession()
	b.click("#send")
	awaitText(b, "#failure", "no longer signed in")
	fillIn(b, "#signin-again input", "wrong")
	b.press(kb.Enter)
	awaitText(b, "#failure", "not this server's token")
	fillIn(b, "#signin-again input", writeToken)
	b.press(kb.Enter)
	arriveAt(b, "#findings")
	b.wantText("body", "incident: INC-7", "Accounts.Balance")

	eval[bool](b, `(setTimeout(() => history.back()), true)`)
	wantDraft()
	endSession()
	eval[bool](b, `(setTimeout(() => location.reload()), true)`)
	signIn(b, writeToken, "#upload")
	wantDraft()

	b.click(".top button")
	signIn(b, writeToken, "#upload")
	if kept := eval[int](b, `sessionStorage.length`); kept != 0 {
		t.Errorf("after signing out the browser keeps %d items", kept)
	}
}

func TestServerShowsProgressAndCancels(t *testing.T) {
	// The proxy reads no upload until it is told to, so the bar stands part of the way.
	proceed := make(chan struct{})
	address := behindProxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost {
			select {
			case <-proceed:
			case <-t.Context().Done():
			}
		}
		server.ServeHTTP(w, r)
	})
	b := newTab(t)
	b.open(address)
	chooseOnPage(b, "#files", saveAs(t, filepath.Join(t.TempDir(), "large.log"), strings.Repeat("INFO request served\n", 2<<20)+deadlockLog(t)))
	for _, cancel := range []bool{true, false} {
		b.click("#send")
		b.waitFor(`(bar => bar.value > 0 && bar.value < 1)(document.querySelector("progress"))`)
		b.wantText("#sending", "Sent", "of 40.1 MiB")
		if cancel {
			b.click("#sending button")
			awaitText(b, "#outcome", "Nothing was stored")
			b.wantCount("#sending", 0)
		}
	}
	close(proceed)
	arriveAt(b, "#findings")
	b.open(address)
	b.wantCount(".report-list li", 1)
}

func TestServerCancelsDuringTheAnalysis(t *testing.T) {
	for _, c := range []struct {
		name                    string
		storedFirst, cancelLost bool
		notice, phrase          string
		reports                 int
	}{
		{"before the server has it", false, false, "#outcome", "Nothing was stored", 0},
		{"after it is stored", true, false, "#outcome", "Nothing was stored", 0},
		{"without reaching the server", true, true, "#failure", "too late", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The proxy takes the whole upload, passes it on although the browser has hung up, and never answers.
			held, pass := make(chan struct{}), make(chan func(), 1)
			address := behindProxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				switch {
				case r.Method == http.MethodDelete && c.cancelLost:
					w.WriteHeader(http.StatusBadGateway)
				case r.Method != http.MethodPost:
					server.ServeHTTP(w, r)
				default:
					body, _ := io.ReadAll(r.Body) // The server would refuse a part of it.
					whole := r.Clone(context.Background())
					whole.Body = io.NopCloser(bytes.NewReader(body))
					pass <- sync.OnceFunc(func() { server.ServeHTTP(httptest.NewRecorder(), whole) })
					<-held
				}
			})
			defer close(held)
			b := newTab(t)
			b.open(address)
			pasteOnPage(b, deadlockLog(t))
			b.click("#send")
			awaitText(b, "#sending", "Analysing…")
			passOn := <-pass
			if c.storedFirst {
				passOn()
			}
			b.click("#sending button")
			awaitText(b, c.notice, c.phrase)
			passOn()
			b.open(address)
			b.wantCount(".report-list li", c.reports)
			expectStatus(b, http.StatusBadGateway)
		})
	}
}

func TestServerSaysWhatToDoWhenAProxyRefuses(t *testing.T) {
	for status, remedy := range map[int]string{http.StatusRequestEntityTooLarge: "taskdump upload", http.StatusGatewayTimeout: "Try again"} {
		b := newTab(t)
		b.open(behindProxy(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodPost {
				http.Error(w, http.StatusText(status), status)
			} else {
				server.ServeHTTP(w, r)
			}
		}))
		pasteOnPage(b, smallDump("a"))
		b.click("#send")
		awaitText(b, "#failure", remedy)
		expectStatus(b, status)
	}
}

func TestServerRefusesTooMuchBeforeSendingIt(t *testing.T) {
	address, b, dir := startServer(t, "", "--max-upload", "1KiB"), newTab(t), t.TempDir()
	b.open(address)
	chooseOnPage(b, "#files", saveAs(t, filepath.Join(dir, "large.log"), deadlockLog(t)), saveAs(t, filepath.Join(dir, "small.txt"), smallDump("a")))
	b.click("#send")
	awaitText(b, "#failure", "limit of 1.0 KiB: send fewer files")
	b.click(`[aria-label="Remove large.log"]`)
	analyseOnPage(t, b, "small.txt")
}

func TestServerTellsDroppedNamesakesFromNumberedDownloads(t *testing.T) {
	address, b, dir := startServer(t, ""), newChromiumTab(t), t.TempDir()
	one := saveAs(t, filepath.Join(dir, "a", "goroutine.txt"), smallDump("a"))
	b.open(address)
	dropOnPage(b, one, saveAs(t, filepath.Join(dir, "b", "goroutine.txt"), smallDump("b")))
	analyseOnPage(t, b, "folder-1", "folder-2")

	b.open(address)
	dropOnPage(b, one, saveAs(t, filepath.Join(dir, "a", "goroutine (1).txt"), smallDump("later")))
	if got := b.texts("#chosen code"); !slices.Equal(got, []string{"goroutine (1).txt", "goroutine.txt"}) {
		t.Errorf("the files are %q", got)
	}
}
