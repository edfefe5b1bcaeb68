// Package e2e has no code but the tests of taskdump watch as a program, with real services, Prometheus and Alertmanager.
package e2e
