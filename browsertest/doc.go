// Package browsertest tests taskdump's pages in a real browser, through the built command.
// It is a module of its own, so that the product does not depend on a browser driver.
// CONTRIBUTING.md has the commands.
package browsertest
