//go:build e2e && linux

// Package web_test drives airlock's pages in Chromium.
package web_test

import (
	"testing"

	"github.com/airlock/airlock/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
