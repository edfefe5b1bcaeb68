package golang

import "strings"

// The offsets of fields in package sync's types.
const (
	MutexSemaphore     = 4
	WriterSemaphore    = 8
	ReaderSemaphore    = 12
	WaitGroupSemaphore = 8
	OnceMutex          = 4
	CondNotifyList     = 16
)

// ReceiversPerGroup is the number of goroutines of each group whose receivers are kept.
const ReceiversPerGroup = 4

// HasReceiver reports whether a function is a pointer method whose receiver could hold a lock. A
// closure or wrapper inside a method has no receiver.
func HasReceiver(function string) bool {
	_, method, ok := strings.Cut(function, ".(*")
	_, method, _ = strings.Cut(method, ").")
	return ok && method != "" && !strings.ContainsAny(method, ".-·") && !IsPlumbing(function)
}
