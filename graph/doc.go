// Package graph is the task-state graph: what every goroutine, thread and coroutine of a process
// is doing, in one vocabulary for all runtimes.
//
// An [Incident] holds processes, and a [Process] holds snapshots in time order. A [Snapshot] sorts
// its tasks into groups of equal [Shape]; rules mostly read groups, and follow single tasks only
// for identity and lock ownership. Profiles and recordings add a [Recording] of waits that ended.
//
// The graph states facts and makes no judgement. Whatever a dump does not say is a zero value that
// means "unknown", and [Evidence] tells "there is none" from "this format cannot show it".
package graph
