package catalog

import "slices"

// IsIntended reports whether the user has named a model, described a provider or set a key. A claude program that
// happens to be installed is not enough for work that strangers can start.
func (c *Catalog) IsIntended() bool {
	return c.getenv("AIRLOCK_MODEL") != "" || c.services.Model.Name != "" ||
		slices.ContainsFunc(c.sources, func(s *source) bool { return s.configured || s.keyEnv != "" && s.isThere() })
}
