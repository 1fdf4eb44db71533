//go:build !(e2e && linux)

package storetest

import (
	"testing"

	"github.com/airlock/airlock/internal/store"
)

func onPostgres(*testing.T, func(*testing.T, *store.Store)) {}
