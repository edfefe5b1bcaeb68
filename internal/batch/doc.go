// Package batch analyses the dumps that a fleet has left in a folder or a bucket, on one machine or
// many, and merges the results into one report.
//
// A [Pattern] says which instance each file belongs to. Instances are taken in the order of the
// hashes of their names, and a [Shard] is one range of those hashes. So the results of all shards,
// end to end, are the same records in the same order however many shards there were, and neither
// [Run] nor [Merge] has to hold more than a few instances at a time.
//
// The results folder holds:
//
//	run.json                          what the latest run set out to do
//	shard-0003-of-0016.jsonl.zst      a finished shard: a header, then a record for each series
//	checkpoints/shard-0003-of-0016/*  records in the same format, until the shard is finished
package batch
