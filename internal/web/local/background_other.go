//go:build !unix

package local

func keepRunningInBackground() {}
