package watch

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"taskdump/internal/server/store"
)

// A delivery passes on what one receiver has not been told yet. At the last there is no later try to wait for.
type delivery func(ctx context.Context, last bool)

// deliveries run apart, so that a receiver that is down delays no other.
func (w *Watcher) deliveries() (all []delivery) {
	if w.Server != nil {
		all = append(all, (&uploader{Watcher: w}).deliver)
	}
	for _, address := range w.Alertmanagers {
		all = append(all, newAlerter(w, address).deliver)
	}
	return all
}

// repeat delivers at each turn and on each piece of news, and once more when no more can come.
func (w *Watcher) repeat(ctx context.Context, done <-chan struct{}, deliver delivery) {
	for tick := time.Tick(w.Every); ; {
		news := w.ledger.nextNews()
		deliver(ctx, false)
		select {
		case <-tick:
		case <-news:
		case <-done:
			deliver(ctx, true)
			return
		}
	}
}

type uploader struct {
	*Watcher
	complaint
}

func (u *uploader) deliver(ctx context.Context, last bool) {
	l := u.ledger
	l.mutex.Lock()
	due := l.where(func(i *incident) bool { return i.AwaitsUpload && (last || !time.Now().Before(i.nextUpload)) })
	l.mutex.Unlock()
	for _, i := range due {
		link, err := u.send(ctx, i)
		l.mutex.Lock()
		switch i.uploadTries++; {
		case errors.Is(err, errNoDumps):
			u.Log.Warn("not uploading an incident whose dumps are gone", "folder", l.folderOf(i))
			i.AwaitsUpload, i.changed = false, true
		case err != nil:
			u.note(u.Log, "uploading", err)
			i.nextUpload = time.Now().Add(doubled(u.Every, i.uploadTries-1, u.turns(longestPause)))
		default:
			u.note(u.Log, "uploading", nil)
			u.Log.Info("uploaded", "folder", l.folderOf(i), "link", link)
			i.AwaitsUpload, i.Link, i.changed = false, link, true
		}
		l.save()
		l.announce()
		l.mutex.Unlock()
	}
}

var errNoDumps = errors.New("the dumps are gone")

// send diagnoses the dumps again, as the server wants them to be: it may redact, or have a catalog of its own.
func (u *uploader) send(ctx context.Context, i *incident) (link string, err error) {
	settings, err := u.Server.Settings(ctx)
	if err != nil {
		return "", err
	}
	settings.Redact = settings.Redact || u.Analysis.Redact
	dumps, err := u.ledger.read(i.name, dumpsFolder)
	if errors.Is(err, fs.ErrNotExist) {
		return "", errNoDumps
	} else if err != nil {
		return "", err
	}
	result, _, err := u.analyze(ctx, i.Target, func() files { return dumps }, settings.Options)
	if err != nil {
		return "", err
	}
	created, err := u.Server.Send(ctx, result, settings, store.Tags{Service: i.Service, Incident: i.name, Release: i.Release})
	if err != nil {
		return "", err
	}
	return created.URL, nil
}
