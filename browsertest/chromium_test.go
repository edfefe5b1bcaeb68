//go:build browser

package browsertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// startChromium starts the browser when the first test needs it.
var startChromium = sync.OnceValues(func() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium does not start as root without it.
	}
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stop := chromedp.NewContext(allocator)
	atExit = append(atExit, stopProcess, stop)
	if err := chromedp.Do(browser); err != nil {
		return nil, fmt.Errorf("starting Chromium (install it, or set CHROMIUM): %w", err)
	}
	return browser, nil
})

// A chromiumPage is driven through the DevTools protocol.
type chromiumPage struct {
	ctx   context.Context
	leave func()
}

func openInChromium(report func(problem string)) (page, error) {
	browser, err := startChromium()
	if err != nil {
		return nil, err
	}
	ctx, leave := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			report(event.ExceptionDetails.Text + " " + event.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if event.Entry.Level == log.EntryLevelError {
				report(event.Entry.Text + " " + event.Entry.URL)
			}
		}
	}))
	return &chromiumPage{ctx, leave}, chromedp.Do(ctx)
}

func act[T any](p *chromiumPage, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func errorOf[T any](_ T, err error) error { return err }

func (p *chromiumPage) close() { p.leave() }

func (p *chromiumPage) navigate(url string) error { return errorOf(act(p, chromedp.Navigate(url))) }

func (p *chromiumPage) evaluate(expression string) (json.RawMessage, error) {
	return act(p, chromedp.Evaluate[[]byte](expression, chromedp.EvalAwaitPromise))
}

func (p *chromiumPage) click(selector string) error {
	return errorOf(act(p, chromedp.Click(chromedp.CSS(selector))))
}

func (p *chromiumPage) press(keys string) error { return errorOf(act(p, chromedp.KeyEvent(keys))) }

func (p *chromiumPage) insert(text string) error {
	return errorOf(chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

func (p *chromiumPage) chooseFiles(selector string, paths []string) error {
	return errorOf(act(p, chromedp.SetUploadFiles(chromedp.CSS(selector), paths)))
}

func (p *chromiumPage) resize(width, height int64) error {
	return errorOf(act(p, chromedp.EmulateViewport(width, height)))
}

func (p *chromiumPage) prefer(scheme string) error {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	return errorOf(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
}

func (p *chromiumPage) disableScripts() error {
	return errorOf(chromedp.Call(p.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
}
