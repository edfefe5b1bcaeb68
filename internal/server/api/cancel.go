package api

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"

	"taskdump/internal/server/refusal"
	"taskdump/internal/server/store"
)

// cancelMemory is how long a cancelled key is refused. It outlasts an upload's wait and analysis.
const cancelMemory = time.Hour

// cancellations are the idempotency keys whose uploads must not be stored. To close the connection
// is not enough: a proxy may keep its own open, and the report may be on its way to the disk.
type cancellations struct {
	mutex sync.RWMutex // read-locked from the check of a key until its report is stored
	until map[string]time.Time
}

func (a *API) cancel(w http.ResponseWriter, r *http.Request) error {
	key, now := r.PathValue("key"), time.Now()
	c := &a.cancellations
	c.mutex.Lock()
	if c.until == nil {
		c.until = map[string]time.Time{}
	}
	maps.DeleteFunc(c.until, func(_ string, end time.Time) bool { return end.Before(now) })
	c.until[key] = now.Add(cancelMemory)
	c.mutex.Unlock()
	err := a.Store.DeleteByKey(context.WithoutCancel(r.Context()), key)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// addUnlessCancelled is [store.Store.Add] for an upload that its client still wants.
func (a *API) addUnlessCancelled(record *store.Record) (entry store.Entry, replayed bool, err error) {
	c, now := &a.cancellations, time.Now()
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	if now.Before(c.until[record.Retry.Key]) {
		return entry, false, refusal.New(http.StatusConflict, "the upload with this Idempotency-Key was cancelled; send it with a new key")
	}
	return a.Store.Add(record, now)
}
