// Package browsertest tests taskdump's pages in a real browser, through the built command.
// It is a module of its own, so that the product does not depend on a browser driver.
//
//	cd browsertest && go test -tags browser .
//	cd browsertest && go test -tags browser . -firefox
//
// It runs the programs that $CHROMIUM and $FIREFOX name, or else chromium and firefox-esr on PATH. The
// tests that drop files or choose a folder need Chromium even with -firefox, whose driver can do neither.
package browsertest
