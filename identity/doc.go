// Package identity says which dumps are of one process, for every command alike.
//
// There are two kinds of evidence. A path gives a guess: its [Location], its [Name], and its place
// among rotated logs. The dump's own [Fingerprint] can overrule that both ways, by a [Conflict] or by
// [Similarity]. The package reads no files and groups nothing itself.
package identity
