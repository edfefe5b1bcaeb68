package jfr

import "taskdump/graph"

// An eventType is one of the events that are decoded. All others are only counted.
type eventType uint8

const (
	counted eventType = iota
	pinned
	monitorEnter
	monitorWait
	park
	sleep
	socketRead
	socketWrite
	submitFailed
	virtualStart
	virtualEnd
	platformStart
	platformEnd
	threadDump
	activeSetting
	jvmInformation
	cpuInformation
	containerConfiguration

	eventTypes
)

func (t eventType) isWait() bool { return pinned <= t && t <= socketWrite }

func (t eventType) isSocket() bool { return t == socketRead || t == socketWrite }

// decoded gives the name of each event type and, for a wait, its place in the graph.
var decoded = [eventTypes]struct {
	name  string
	event graph.Event
}{
	pinned:                 {"jdk.VirtualThreadPinned", graph.EventPinned},
	monitorEnter:           {"jdk.JavaMonitorEnter", graph.EventMonitorEnter},
	monitorWait:            {"jdk.JavaMonitorWait", graph.EventMonitorWait},
	park:                   {"jdk.ThreadPark", graph.EventPark},
	sleep:                  {"jdk.ThreadSleep", graph.EventSleep},
	socketRead:             {"jdk.SocketRead", graph.EventSocket},
	socketWrite:            {"jdk.SocketWrite", graph.EventSocket},
	submitFailed:           {"jdk.VirtualThreadSubmitFailed", graph.EventSubmitFailed},
	virtualStart:           {name: "jdk.VirtualThreadStart"},
	virtualEnd:             {name: "jdk.VirtualThreadEnd"},
	platformStart:          {name: "jdk.ThreadStart"},
	platformEnd:            {name: "jdk.ThreadEnd"},
	threadDump:             {name: "jdk.ThreadDump"},
	activeSetting:          {name: "jdk.ActiveSetting"},
	jvmInformation:         {name: "jdk.JVMInformation"},
	cpuInformation:         {name: "jdk.CPUInformation"},
	containerConfiguration: {name: "jdk.ContainerConfiguration"},
}

func eventTypeOf(name string) eventType {
	for t := range eventTypes {
		if decoded[t].name == name {
			return t
		}
	}
	return counted
}
