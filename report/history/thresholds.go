package history

import "time"

// Times.
const (
	// round is how long one collection of a fleet's dumps may take. A fault that is missing for less may only have paused.
	round = 12 * time.Hour
	// rolloutPause is how long a release must have been missing, beside a newer one, to count as replaced.
	rolloutPause = 30 * time.Minute
	// settledAge is the age from which a process is not fresh, however long a fault took to show in another.
	settledAge = time.Hour
)

// Work done. Go hands out ids in batches, so a process that has just started has used some already.
const (
	startupIDs = 100
	settledIDs = 10_000
	settledCPU = 60 // seconds
	busyCPU    = 10 // percent of one CPU
)

// Slow leaks, in days with a dump.
const (
	hintDays     = 4 // of rising counts without ids, which are worth a look
	countedDays  = 6 // the same, which chance does not explain
	sampledTasks = 8
	unevenPace   = 2 // the factor by which a day's rise may differ from the mean, if only counts show it
)

// Sizes.
const (
	maxListedDays   = 30
	maxStoredPlaces = 30
)

// worseFactor is the rise, in tasks or in the share of instances, that makes a fault worse.
const worseFactor = 1.25
