package graph

// A Doubt is two ways to group some dumps, between which their content cannot decide. An incident
// has either Whole or all of Parts, whichever the names suggest, and those refer to the Doubt.
// Both ways share their symbols and snapshots.
type Doubt struct {
	Whole *Process   // if they are one series
	Parts []*Process // if they are replicas, or runs before and after a restart; in the order of Whole
	Runs  bool       // the parts are runs

	Question string // a sentence on what is open, and how to settle it; it quotes no input
}
