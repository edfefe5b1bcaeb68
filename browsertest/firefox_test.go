//go:build browser

package browsertest

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

//go:embed testdata/firefox-user.js
var firefoxProfile string

// An object is the parameters of a command of WebDriver BiDi.
type object = map[string]any

// A firefox is a running browser, and its WebDriver BiDi session.
type firefox struct {
	socket *websocket.Conn
	stop   func()

	mutex     sync.Mutex
	lastID    int
	replies   map[int]chan bidiMessage
	listeners map[string]func(problem string) // by tab
}

type bidiMessage struct {
	ID             int
	Error, Message string
	Result         json.RawMessage
	Params         struct {
		Level, Text string
		Source      struct{ Context string }
	}
}

// sharedFirefox starts the browser when the first test needs it.
var sharedFirefox = sync.OnceValues(func() (*firefox, error) {
	f, err := startFirefox("")
	if err == nil {
		atExit = append(atExit, f.stop)
	}
	return f, err
})

func startFirefox(preferences string) (*firefox, error) {
	profile, err := os.MkdirTemp(scratch, "firefox")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxProfile+preferences), 0o600); err != nil {
		return nil, err
	}
	command := exec.Command(cmp.Or(os.Getenv("FIREFOX"), "firefox-esr"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	// Without the variable, a release ignores the profile's server of remote settings.
	command.Env = append(os.Environ(), "HOME="+profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS=1", "MOZ_CRASHREPORTER_DISABLE=1")
	log, err := command.StderrPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return nil, fmt.Errorf("starting Firefox (install it, or set FIREFOX): %w", err)
	}
	f := &firefox{replies: map[int]chan bidiMessage{}, listeners: map[string]func(string){}}
	f.stop = func() {
		if f.socket == nil || f.call("browser.close", object{}, nil) != nil {
			_ = command.Process.Kill()
		}
		_ = command.Wait()
	}
	giveUp := time.AfterFunc(patience, func() { _ = log.Close() })
	defer giveUp.Stop()
	if err := f.connect(log); err != nil {
		f.stop()
		return nil, fmt.Errorf("connecting to Firefox: %w", err)
	}
	return f, nil
}

func (f *firefox) connect(log io.Reader) (err error) {
	for lines := bufio.NewScanner(log); f.socket == nil; {
		if !lines.Scan() {
			return errors.New("it does not listen")
		}
		if _, address, found := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); found {
			if f.socket, _, err = websocket.Dial(context.Background(), address+"/session", nil); err != nil { //nolint:bodyclose // Dial closes it.
				return err
			}
		}
	}
	f.socket.SetReadLimit(-1)
	go func() { _, _ = io.Copy(io.Discard, log) }()
	go f.listen()
	// Firefox logs no breach of a policy to its driver.
	const reportBreaches = `() => addEventListener("securitypolicyviolation", e => console.error("Content Security Policy: " + e.violatedDirective))`
	return cmp.Or(
		f.call("session.new", object{"capabilities": object{"alwaysMatch": object{"unhandledPromptBehavior": "accept"}}}, nil),
		f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil),
		f.call("script.addPreloadScript", object{"functionDeclaration": reportBreaches}, nil),
	)
}

func (f *firefox) listen() {
	for {
		var m bidiMessage
		if wsjson.Read(context.Background(), f.socket, &m) != nil {
			return
		}
		f.mutex.Lock()
		if reply := f.replies[m.ID]; reply != nil {
			reply <- m
			delete(f.replies, m.ID)
		} else if report := f.listeners[m.Params.Source.Context]; report != nil && m.Params.Level == "error" {
			report(m.Params.Text)
		}
		f.mutex.Unlock()
	}
}

// call sends a command, and decodes its result unless into is nil.
func (f *firefox) call(method string, params object, into any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	reply := make(chan bidiMessage, 1)
	f.mutex.Lock()
	f.lastID++
	id := f.lastID
	f.replies[id] = reply
	f.mutex.Unlock()
	if err := wsjson.Write(ctx, f.socket, object{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", method, ctx.Err())
	case m := <-reply:
		if m.Error != "" {
			return fmt.Errorf("%s: %s: %s", method, m.Error, m.Message)
		} else if into == nil {
			return nil
		}
		return json.Unmarshal(m.Result, into)
	}
}

// A firefoxPage is a window with cookies and storage of its own.
type firefoxPage struct {
	*firefox
	context, user string
	report        func(problem string)
	private       bool // the browser was started for it alone
}

func openInFirefox(report func(problem string)) (page, error) {
	f, err := sharedFirefox()
	if err != nil {
		return nil, err
	}
	p := &firefoxPage{firefox: f, report: report}
	return p, p.openWindow()
}

func (p *firefoxPage) openWindow() error {
	var made struct{ Context, UserContext string }
	if err := p.call("browser.createUserContext", object{}, &made); err != nil {
		return err
	}
	p.user = made.UserContext
	err := p.call("browsingContext.create", object{"type": "tab", "userContext": p.user}, &made)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.context, p.listeners[made.Context] = made.Context, p.report
	return err
}

func (p *firefoxPage) close() {
	if _ = p.call("browser.removeUserContext", object{"userContext": p.user}, nil); p.private {
		p.stop()
	}
}

// restartWith moves the page to a browser of its own, for a setting that the protocol cannot change. It is blank there.
func (p *firefoxPage) restartWith(preference string, value any) error {
	f, err := startFirefox(fmt.Sprintf("user_pref(%q, %v);\n", preference, value))
	if err != nil {
		return err
	}
	p.close()
	p.firefox, p.private = f, true
	return p.openWindow()
}

func (p *firefoxPage) prefer(scheme string) error {
	return p.restartWith("layout.css.prefers-color-scheme.content-override", map[string]int{"dark": 0, "light": 1}[scheme])
}

func (p *firefoxPage) disableScripts() error { return p.restartWith("javascript.enabled", false) }

func (p *firefoxPage) navigate(url string) error {
	return p.call("browsingContext.navigate", object{"context": p.context, "url": url, "wait": "complete"}, nil)
}

// A remoteValue is a value of JavaScript's as the protocol sends it.
type remoteValue struct {
	Type, SharedID string
	Value          json.RawMessage
}

// plain returns the JSON of a primitive, or of arrays of them.
func (v remoteValue) plain() (json.RawMessage, error) {
	switch v.Type {
	case "undefined", "null":
		return json.RawMessage("null"), nil
	case "string", "number", "boolean":
		return v.Value, nil
	}
	var items []remoteValue
	err := json.Unmarshal(v.Value, &items)
	all := make([]json.RawMessage, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		all[i], err = items[i].plain()
	}
	if err != nil {
		return nil, fmt.Errorf("a value of type %s: %w", v.Type, err)
	}
	return json.Marshal(all)
}

func (p *firefoxPage) remote(expression string) (remoteValue, error) {
	var reply struct {
		Result           remoteValue
		ExceptionDetails struct{ Text string }
	}
	err := p.call("script.evaluate", object{"expression": expression, "target": object{"context": p.context}, "awaitPromise": true}, &reply)
	if err == nil && reply.ExceptionDetails.Text != "" {
		err = errors.New(reply.ExceptionDetails.Text)
	}
	return reply.Result, err
}

func (p *firefoxPage) evaluate(expression string) (json.RawMessage, error) {
	value, err := p.remote(expression)
	if err != nil {
		return nil, err
	}
	return value.plain()
}

func (p *firefoxPage) perform(source string, actions []object) error {
	return p.call("input.performActions", object{"context": p.context, "actions": []object{{"type": source, "id": source, "actions": actions}}}, nil)
}

func (p *firefoxPage) click(selector string) error {
	element, err := p.remote(`{ const e = document.querySelector(` + quote(selector) + `); e.scrollIntoView({block: "nearest"}); e }`)
	if err != nil {
		return err
	}
	return p.perform("pointer", []object{
		{"type": "pointerMove", "x": 0, "y": 0, "origin": object{"type": "element", "element": object{"sharedId": element.SharedID}}},
		{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	})
}

var webDriverKeys = strings.NewReplacer(
	kb.Backspace, "\uE003", kb.Tab, "\uE004", kb.Enter, "\uE006", kb.Escape, "\uE00C",
	kb.ArrowLeft, "\uE012", kb.ArrowUp, "\uE013", kb.ArrowRight, "\uE014", kb.ArrowDown, "\uE015",
)

func (p *firefoxPage) press(keys string) error {
	var actions []object
	for _, key := range webDriverKeys.Replace(keys) {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return p.perform("key", actions)
}

func (p *firefoxPage) insert(text string) error {
	return errorOf(p.remote(`document.execCommand("insertText", false, ` + quote(text) + `)`))
}

func (p *firefoxPage) chooseFiles(selector string, paths []string) error {
	element, err := p.remote(`document.querySelector(` + quote(selector) + `)`)
	if err != nil {
		return err
	}
	return p.call("input.setFiles", object{"context": p.context, "element": object{"sharedId": element.SharedID}, "files": paths}, nil)
}

func (p *firefoxPage) resize(width, height int64) error {
	return p.call("browsingContext.setViewport", object{"context": p.context, "viewport": object{"width": width, "height": height}}, nil)
}
