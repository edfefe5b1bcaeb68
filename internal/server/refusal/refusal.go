// Package refusal is how the parts of the server say no: a status, the cause, and what to do next.
package refusal

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"taskdump/internal/server/store"
)

// An Error is a request that was not served. Its message is for the client.
type Error struct {
	Status     int
	Message    string
	RetryAfter time.Duration // zero if trying again will not help
	Cause      error         // a fault of the server's, for its log alone
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal with a formatted message, which says or ends in what to do next.
func New(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Busy returns a refusal that asks the client to come back.
func Busy(status int, message string) *Error {
	return &Error{Status: status, Message: message + "; try again shortly", RetryAfter: 5 * time.Second}
}

// Of words any error for the client, without telling it the server's paths or queries.
func Of(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return New(http.StatusNotFound, "nothing is stored under this id, so it may have been deleted; check that the link is whole, or look in the list of reports")
	case errors.Is(err, store.ErrKeyReused):
		return New(http.StatusConflict, "this Idempotency-Key was used before, for other files or tags; send a new key")
	case errors.Is(err, store.ErrNoSpace):
		const message = "the server's disk is full or cannot be written, but earlier reports are safe; delete some or free space, and try again"
		return &Error{Status: http.StatusInsufficientStorage, Message: message, Cause: err}
	case errors.Is(err, store.ErrDamaged):
		const message = "the server's database is damaged here, and its log has the cause; upload the dump again, or have a backup restored"
		return &Error{Status: http.StatusInternalServerError, Message: message, Cause: err}
	case errors.Is(err, context.Canceled):
		return New(http.StatusBadRequest, "the client closed its connection before the answer; try again, and keep it open")
	}
	const message = "the server failed, and its log has the cause; try again, and tell whoever runs it if this goes on"
	return &Error{Status: http.StatusInternalServerError, Message: message, Cause: err}
}

// SetHeaders sets the headers that go with the status.
func (e *Error) SetHeaders(header http.Header) {
	if e.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(e.RetryAfter.Seconds())))
	}
	if e.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", `Bearer realm="taskdump"`)
	}
}

// AnalyseLocally is the way round any limit of the server's.
const AnalyseLocally = "send fewer files, or use taskdump upload, which analyses them on your machine"
