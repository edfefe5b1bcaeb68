// Package e2e tests and measures "taskdump serve" and "taskdump upload" as real processes.
package e2e
