// Package intake turns the body of a request into a report, within bounds on size, time and memory.
// An upload is analysed as it arrives, and no byte of it is written anywhere. One that is a report
// already is checked, and encoded anew.
package intake

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
	"taskdump/internal/settings"
	"taskdump/report"
)

// Limits bound what uploads may cost.
type Limits struct {
	Upload int64  // bytes in one body, both as sent and with its Content-Encoding taken off
	Memory uint64 // live bytes on the heap, past which the longest-running analysis is ended

	Workers int           // analyses at once
	Queue   int           // further uploads that may wait
	Wait    time.Duration // how long they may
	Work    time.Duration // how long one may then take

	Patience time.Duration // how far a client may fall behind MinRate
	MinRate  int64         // bytes a second
}

// DefaultLimits returns the limits that docs/server.md states.
func DefaultLimits() Limits {
	return Limits{
		Upload: 2 << 30, Memory: 1 << 30,
		Workers: 4, Queue: 256, Wait: 2 * time.Minute, Work: 15 * time.Minute,
		Patience: 30 * time.Second, MinRate: 16 << 10,
	}
}

// An Intake analyses uploads in a bounded pool.
type Intake struct {
	limits   Limits
	settings settings.Analysis
	options  report.Options
	pool     *pool
}

// New returns an intake that makes its reports with these settings.
func New(limits Limits, analysis settings.Analysis) (*Intake, error) {
	options, err := analysis.Options()
	options.Detail = true
	return &Intake{limits: limits, settings: analysis, options: options, pool: newPool(limits)}, err
}

// Settings returns those with which a client must make a report that it sends.
func (in *Intake) Settings() settings.Analysis { return in.settings }

// MaxUpload returns the limit on the size of a body.
func (in *Intake) MaxUpload() int64 { return in.limits.Upload }

// Load returns how many uploads are being analysed, and how many more are in hand.
func (in *Intake) Load() (running, waiting int) {
	running = len(in.pool.workers)
	return running, max(len(in.pool.places)-running, 0)
}

// A Result is an upload that was received whole and holds a dump.
type Result struct {
	Record *store.Record
	Report *report.Report // without its detail
}

// Receive analyses the body of r. It uses w only to set deadlines and to end the connection.
func (in *Intake) Receive(w http.ResponseWriter, r *http.Request) (*Result, error) {
	u, err := newUpload(r, in.limits.Upload)
	if err != nil {
		return nil, err
	}
	if err := in.checkSettings(u); err != nil {
		return nil, err
	}
	leave, err := in.pool.enter()
	if err != nil {
		return nil, err
	}
	defer leave()

	// Most dumps fit the first read, and so hold no worker while they are on the network.
	body := newBody(w, r, in.limits)
	defer body.close()
	head, whole, err := readHead(body, r.ContentLength)
	if err != nil {
		return nil, err
	}
	ctx, done, err := in.pool.start(r.Context(), whole)
	if err != nil {
		return nil, err
	}
	defer done()
	defer context.AfterFunc(ctx, body.close)()
	result, err := in.reportOf(ctx, u, head, body)
	if err != nil {
		return nil, err
	}
	if len(result.Processes) == 0 {
		return nil, noDump(result.Inputs, u.lostLineBreaks)
	}
	record, err := store.NewRecord(result)
	if err != nil {
		return nil, err
	}
	record.Tags, record.Retry = u.tags, u.retry()
	return &Result{record, result.WithoutDetail()}, nil
}

func (in *Intake) reportOf(ctx context.Context, u *upload, head []byte, body *body) (*report.Report, error) {
	sent := io.MultiReader(bytes.NewReader(head), body)
	// To the parser a broken upload is a cut file. It must not become a report that a retry would repeat.
	failure := func(err error) error { return cmp.Or(body.failure(), context.Cause(ctx), u.failure(), err) }
	if u.isReport {
		result, err := u.decode(ctx, sent)
		if err := failure(err); err != nil {
			return nil, err
		}
		return result, in.checkReport(result)
	}
	incident, err := u.parse(ctx, sent)
	if err := failure(err); err != nil {
		return nil, err
	}
	return report.AnalyzeContext(ctx, incident, in.options)
}

func noDump(inputs []report.Input, lostLineBreaks bool) error {
	const most = 10
	var causes []string
	for _, input := range inputs[:min(len(inputs), most)] {
		causes = append(causes, input.Path+": "+input.Message)
	}
	remedy := "Send the output of taskdump capture, jcmd PID Thread.print or /debug/pprof/goroutine, or a log that holds a dump"
	switch {
	case len(inputs) == 0:
		causes = append(causes, "the form holds no file")
	case len(inputs) > most:
		causes = append(causes, "and none in the other files")
	case lostLineBreaks:
		remedy = "It has no line breaks, which curl -d takes out: use --data-binary @FILE"
	}
	return refusal.New(http.StatusUnprocessableEntity, "no dump found: %s. %s", strings.Join(causes, "; "), remedy)
}
