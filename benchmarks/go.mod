module taskdump/benchmarks

go 1.26.0

require (
	github.com/DataDog/gostackparse v0.7.0
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/dustin/go-humanize v1.1.0
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
	github.com/klauspost/compress v1.21.0
)

require golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5
