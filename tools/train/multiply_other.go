//go:build !amd64

package main

func multiplyInTiles(_, _, _ []float32, _ int) bool { return false }
