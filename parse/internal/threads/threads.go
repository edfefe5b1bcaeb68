// Package threads reads the JVM's thread dumps: Thread.dump_to_file as JSON and plain text, jstack
// and its many dialects, Spring's actuator, OpenJ9's javacore, Vert.x's warnings, pin traces and
// the virtual-thread scheduler's status line.
//
// Each reader only fills in a thread record with what its input states. One dumpBuilder turns those
// records into the graph, so a thread reads the same whichever tool printed it.
package threads

import "taskdump/parse/internal/text"

// Formats are the line-based formats. JSON is read by [ReadJSON].
var Formats = []text.Format{
	jstackFormat, plainFormat, javacoreFormat, vertxFormat, pinFormat, schedulerFormat,
}
