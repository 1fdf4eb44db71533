// Package architecture holds the tests that keep the module in shape: which
// package may import which, and what the hook may link.
package architecture
