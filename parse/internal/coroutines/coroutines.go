// Package coroutines reads Kotlin's coroutine dumps: the flat list of DebugProbes.dumpCoroutines,
// the job trees of printJob, and the tree in IntelliJ's thread dumps.
package coroutines

import "taskdump/parse/internal/text"

// Formats are the formats, all of them line-based.
var Formats = []text.Format{probesFormat, jobTreeFormat, intelliJFormat}
