// Package history says what changed: which faults are new, worse, steady or fixed, and since which
// day and release. Merged batch results, the server, diff and baselines all ask it.
//
// Its input is [Observation] values, one for each time that an instance was looked at. A [Builder]
// turns them into a [History]. Two questions are answered on their own too: [Sighting.Doubt] says
// whether a later look without a fault shows it to be fixed, and [AddSlowLeaks] finds the leaks that
// take days to show.
package history
