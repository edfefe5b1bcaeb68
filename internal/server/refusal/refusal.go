// Package refusal is how the parts of the server say no: a status, and a cause that a person can act on.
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

// New returns a refusal with a formatted message.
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
		return New(http.StatusNotFound, "nothing is stored under this id; it may have been deleted")
	case errors.Is(err, store.ErrKeyReused):
		return New(http.StatusConflict, "this Idempotency-Key was used before, for other files or tags")
	case errors.Is(err, store.ErrNoSpace):
		return &Error{Status: http.StatusInsufficientStorage, Message: "the server's disk is full or cannot be written; earlier reports are safe", Cause: err}
	case errors.Is(err, store.ErrDamaged):
		return &Error{Status: http.StatusInternalServerError, Message: "the server's database is damaged here; its log has the cause", Cause: err}
	case errors.Is(err, context.Canceled):
		return New(http.StatusBadRequest, "the client closed its connection before the answer")
	}
	return &Error{Status: http.StatusInternalServerError, Message: "the server failed; its log has the cause", Cause: err}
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

// A Handler serves a request, or returns why not before it has written anything.
type Handler func(http.ResponseWriter, *http.Request) error

// A Route is a handler with its [http.ServeMux] pattern.
type Route struct {
	Pattern string
	Handle  Handler
	Open    bool // it needs no token
}
