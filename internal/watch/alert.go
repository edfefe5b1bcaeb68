package watch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/render"
)

const (
	alertName = "TaskdumpFault"

	alertTimeout = 10 * time.Second
	// linkPatience is how long an alert waits for its upload, since the first message is the one that is read.
	linkPatience = 10 * time.Second
	// resolvedNews is how long a resolved alert is offered to an Alertmanager that has not taken it.
	resolvedNews = 24 * time.Hour
	// maxNamedTargets keeps the annotation of a whole fleet's fault short.
	maxNamedTargets = 10
)

// An alert is what Alertmanager's API of version 2 takes.
type alert struct {
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	StartsAt     time.Time         `json:"startsAt"`
	EndsAt       time.Time         `json:"endsAt"`
	GeneratorURL string            `json:"generatorURL"`

	firing bool
}

// An alerter keeps one Alertmanager informed. That forgets its alerts when it restarts, so firing ones are repeated.
type alerter struct {
	*Watcher
	address *url.URL
	client  http.Client
	complaint

	told     []alert
	toldWhen time.Time
}

func newAlerter(w *Watcher, address *url.URL) *alerter {
	transport := &http.Transport{DisableKeepAlives: true}
	if address.Scheme == "https" { // Over plain HTTP, a proxy would see the password.
		transport.Proxy = http.ProxyFromEnvironment
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &alerter{Watcher: w, address: address.JoinPath("api/v2/alerts"), client: http.Client{Transport: transport, CheckRedirect: stay, Timeout: alertTimeout}}
}

func (a *alerter) deliver(ctx context.Context, last bool) {
	current := a.alerts(last)
	remind := time.Since(a.toldWhen) >= a.turns(reminderTurns)
	var news []alert
	for _, one := range current {
		if remind && one.firing || !slices.ContainsFunc(a.told, one.saysTheSame) {
			news = append(news, one)
		}
	}
	// A fault that has become critical has other labels, so it is another alert, which takes the place of the first.
	for _, old := range a.told {
		if old.firing && !slices.ContainsFunc(current, func(one alert) bool { return maps.Equal(one.Labels, old.Labels) }) {
			old.EndsAt = time.Now()
			news = append(news, old)
		}
	}
	if len(news) == 0 {
		return
	}
	err := a.post(ctx, news)
	if a.note(a.Log, "alerting "+a.address.Host, err); err != nil {
		a.meter.alertFailures.Add(1)
		return
	}
	if a.told = current; remind {
		a.toldWhen = time.Now()
	}
}

func (one alert) saysTheSame(other alert) bool {
	return one.firing == other.firing && one.StartsAt.Equal(other.StartsAt) && maps.Equal(one.Labels, other.Labels) && maps.Equal(one.Annotations, other.Annotations)
}

func (a *alerter) alerts(last bool) (all []alert) {
	l := a.ledger
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for i, f := range l.faults {
		awaitsLink := !last && a.Server != nil && i.AwaitsUpload && i.uploadTries == 0 && time.Since(i.Time) < linkPatience
		if !awaitsLink && (f.isFiring() || time.Since(f.Resolved) < resolvedNews) {
			all = append(all, a.alertOf(i, f))
		}
	}
	return all
}

func (a *alerter) alertOf(i *incident, f *fault) alert {
	link := cmp.Or(i.Link, a.url+reportPath(i.name))
	targets := slices.Sorted(maps.Values(f.Targets))
	if more := len(targets) - maxNamedTargets; more > 0 {
		targets = append(targets[:maxNamedTargets], fmt.Sprint("and ", more, " more"))
	}
	one := alert{
		Labels: map[string]string{
			"alertname": alertName, "service": i.Service, "kind": string(f.Kind), "severity": f.Severity.String(), "finding": f.ID, "incident": i.name,
		},
		Annotations: map[string]string{
			"summary": render.Plain(f.Title), "site": render.Plain(siteOf(f.Site)), "description": render.Plain(f.Fix), "link": link,
			"targets": cmp.Or(strings.Join(targets, ", "), i.Target), "release": i.Release,
		},
		StartsAt: f.Began, EndsAt: f.Resolved, GeneratorURL: link, firing: f.isFiring(),
	}
	maps.DeleteFunc(one.Annotations, func(_, text string) bool { return text == "" })
	if one.firing {
		one.EndsAt = time.Now().Add(a.turns(expiryTurns))
	}
	return one
}

func siteOf(site report.Frame) string {
	if site.File == "" || site.Line == 0 {
		return site.Function
	}
	return fmt.Sprintf("%s (%s:%d)", site.Function, site.File, site.Line)
}

// post gives no error that holds the address, which may have a password.
func (a *alerter) post(ctx context.Context, alerts []alert) error {
	body, err := json.Marshal(alerts)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.address.String(), bytes.NewReader(body))
	var response *http.Response
	if err == nil {
		request.Header.Set("Content-Type", "application/json")
		response, err = a.client.Do(request)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("it answered " + response.Status)
	}
	return nil
}
