package dashboard

// Patterns returns every route.
func Patterns() (all []string) {
	for _, each := range new(Dashboard).routes() {
		all = append(all, each.pattern)
	}
	return all
}
