// Package browsertest tests taskdump's pages in a real Chromium, through the built command.
// It is a module of its own, so that the product does not depend on a browser driver.
//
//	cd browsertest && go test -tags browser ./...
//
// It runs the browser that $CHROMIUM names, or else the chromium on PATH.
package browsertest
