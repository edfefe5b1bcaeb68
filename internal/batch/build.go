package batch

import (
	"io"
	"os"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// ThisBuild returns a digest of the running program, for [Options.Build]. A version number would not tell all builds apart.
func ThisBuild() (string, error) {
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return strconv.FormatUint(hash.Sum64(), 16), err
}
