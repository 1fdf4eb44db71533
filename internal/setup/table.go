package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/config/edit"
)

// describe returns the name of the bot's own [forge.NAME], which it adds if need be. A table with a variable of its own
// keeps the bot's token and a person's apart, also in a shell that has GITLAB_TOKEN set.
func (s *Setup) describe(instance config.Forge) (string, error) {
	tables := s.settings.Loaded.Forges
	isAt := func(name string) bool {
		resolved, _ := s.finder.Resolve(name)
		return tables[name].Kind == instance.Kind && resolved.URL == instance.URL
	}
	for _, name := range s.settings.Loaded.Serve.Forges {
		if isAt(name) && (tables[name].TokenEnv != "" || instance.Kind == config.GitHub) {
			s.Instance = tables[name]
			s.Instance.URL = instance.URL
			return name, nil
		}
	}
	names := slices.Sorted(maps.Keys(tables))
	name := string(instance.Kind)
	// Of two tables at one address the first by name is a person's, so the bot's must sort after it.
	if i := slices.IndexFunc(names, isAt); i >= 0 {
		name = names[i]
	}
	if instance.TokenEnv = ""; instance.Kind != config.GitHub {
		instance.TokenEnv = strings.ToUpper(string(instance.Kind)) + "_BOT_TOKEN"
	}
	for name += "-bot"; slices.Contains(names, name); {
		name += "-2"
	}
	for _, old := range names {
		// The variable must not go on belonging to an instance that was served before.
		if instance.TokenEnv != "" && tables[old].TokenEnv == instance.TokenEnv {
			if err := s.settings.Unset(edit.Key{"forge", old}); err != nil {
				return "", err
			}
			s.moved = s.moved || !isAt(old)
		}
	}
	s.Instance = instance
	for _, field := range [...][2]string{
		{"kind", string(instance.Kind)}, {"url", instance.URL}, {"token_env", instance.TokenEnv},
		{"ca_file", instance.CAFile}, {"client_cert", instance.ClientCert}, {"client_key", instance.ClientKey},
	} {
		if field[1] != "" {
			if err := s.settings.Set(edit.Key{"forge", name, field[0]}, edit.ValueOf(field[1])); err != nil {
				return "", err
			}
		}
	}
	return name, nil
}
