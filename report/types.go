package report

import (
	"taskdump/report/internal/model"
	"taskdump/report/rules"
)

// These types are defined in internal/model, so that the steps that fill them in can import them.
// docs/report.md describes their fields.

// A Report is the whole result of an analysis.
type Report = model.Report

// An UnusedMute is an entry of a mute file that matches no finding.
type UnusedMute = model.UnusedMute

// An Input is one file that was looked at.
type Input = model.Input

// A Process sums up one running program.
type Process = model.Process

// A Snapshot is one moment of a process.
type Snapshot = model.Snapshot

// A Recording is one recording, trace or profile of waits.
type Recording = model.Recording

// States counts the tasks in each normalized state.
type States = model.States

// Holds counts the waiting and blocked tasks by what waits with them.
type Holds = model.Holds

// A Group is the tasks that do the same thing at one site.
type Group = model.Group

// A Frame is a place in the code.
type Frame = model.Frame

// A Finding is one fault, with all its symptoms and all the instances that have it.
type Finding = model.Finding

// A Source is the lines of code around a site.
type Source = model.Source

// Over says when a fault that has ended was seen.
type Over = model.Over

// A Gone is a finding of the baseline that was not found again.
type Gone = model.Gone

// Growth is how a count rose over a series.
type Growth = model.Growth

// An Instance is one process's share of a finding.
type Instance = model.Instance

// A Basis says how a finding is known.
type Basis = model.Basis

// Seen is the first and the last time at which something was seen.
type Seen = model.Seen

// A Verdict is what a report without a warning comes to.
type Verdict = model.Verdict

// A Fleet sums up all that went into a merged report.
type Fleet = model.Fleet

// InputCounts counts files by their status.
type InputCounts = model.InputCounts

// A Service is one service's share of a fleet or of a finding.
type Service = model.Service

// Detail is what lies below the groups of a process: whole stacks, single tasks, who waits for whom, and the waits that were recorded.
type Detail = model.Detail

// A DetailFrame is a frame with whose code it is.
type DetailFrame = model.DetailFrame

// A Stack is the tasks of one group that have the very same frames, and the same part in the findings.
type Stack = model.Stack

// Labels counts the tasks that carry one set of profiler labels.
type Labels = model.Labels

// Tasks lists single tasks in the dump's order, one column a field so that a million stay small.
type Tasks = model.Tasks

// A Thread is what a JVM's dump says of a platform thread, or of a virtual one that holds a lock.
type Thread = model.Thread

// A WaitGraph is the part of the wait graph that leads to one finding, or a queue that is no fault.
type WaitGraph = model.WaitGraph

// A WaitNode is some tasks, or something that tasks wait for.
type WaitNode = model.WaitNode

// A Role is the part that tasks have in a finding.
type Role = model.Role

// A WaitEdge leads from tasks to what they wait for, or from a resource to its holders.
type WaitEdge = model.WaitEdge

// A RecordedWait sums the waits at one stack in a recording, a trace or a profile of delays.
type RecordedWait = model.RecordedWait

// A PinTimeline is how many carriers were pinned over the length of a recording.
type PinTimeline = model.PinTimeline

// An Edge says that tasks of one group wait for those of another.
type Edge = model.Edge

type (
	// A Kind is a class of fault: leak, pinning, saturation, deadlock, contention, blocking, spin or crash.
	Kind = rules.Kind
	// A Severity is [Info], [Warning] or [Critical].
	Severity = rules.Severity
	// A Gap is something that could not be checked, with the command that captures the evidence.
	Gap = rules.Gap
)

// The severities, in rising order.
const (
	Info     = rules.Info
	Warning  = rules.Warning
	Critical = rules.Critical
)

// The bases of a finding, and the roles in a wait graph.
const (
	Proved   = model.Proved
	Inferred = model.Inferred
	Cause    = model.Cause
	Victim   = model.Victim
)

// The versions of a report's JSON form and of the ids of its findings.
const (
	Schema    = model.Schema
	IDVersion = model.IDVersion
)
