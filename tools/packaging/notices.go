package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A component is a module, or Go itself, of which a release holds code.
type component struct {
	name, version, root string
	// folders are those of the linked packages. Code that was copied into a module has its licence there.
	folders []string
}

func notices() ([]byte, error) {
	own, err := os.ReadFile("NOTICE")
	if err != nil {
		return nil, err
	}
	components, err := linked()
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(own)
	text.WriteString("\nOn one platform or more, the programs hold code from each of the following.\n")
	for _, name := range slices.Sorted(maps.Keys(components)) {
		if err := components[name].describe(text); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

func linked() (map[string]*component, error) {
	const format = `{{if .Standard}}Go		{{.Root}}	{{.Dir}}
{{else if not .Module.Main}}{{.Module.Path}}	{{.Module.Version}}	{{.Module.Dir}}	{{.Dir}}
{{end}}`
	components := map[string]*component{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			list := exec.Command("go", "list", "-deps", "-f", format, "./cmd/...")
			list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
			out, err := list.Output()
			if err != nil {
				return nil, fmt.Errorf("list the packages of %s/%s: %w", system, arch, err)
			}
			for line := range strings.Lines(string(out)) {
				fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
				name := fields[0]
				if components[name] == nil {
					components[name] = &component{name: name, version: fields[1], root: fields[2]}
				}
				components[name].folders = append(components[name].folders, fields[3])
			}
		}
	}
	return components, nil
}

func (c *component) describe(text *bytes.Buffer) error {
	files, err := c.legalFiles()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped\nhint: use another module", c.name)
	}
	fmt.Fprintf(text, "\n%s\n%s\n", strings.Repeat("=", 80), strings.TrimSpace(c.name+" "+c.version))
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(c.root, file))
		if err != nil {
			return err
		}
		if bytes.Contains(content, []byte("Mozilla Public License")) {
			fmt.Fprintf(text, "\nIts source code, which airlock does not change, is available under the terms below from\nhttps://pkg.go.dev/%[1]s@%[2]s\nor with `go mod download %[1]s@%[2]s`.\n", c.name, c.version)
		}
		fmt.Fprintf(text, "\n--- %s\n\n%s\n", filepath.ToSlash(file), bytes.TrimSpace(content))
	}
	return nil
}

// legalFiles lists the licences and notices in or above a linked package, relative to the root.
func (c *component) legalFiles() ([]string, error) {
	folders := map[string]bool{".": true}
	for _, folder := range c.folders {
		relative, err := filepath.Rel(c.root, folder)
		if err != nil {
			return nil, err
		}
		for ; !folders[relative]; relative = filepath.Dir(relative) {
			folders[relative] = true
		}
	}
	legal := regexp.MustCompile(`(?i)licen[cs]e|^(copying|copyright|notice|patents)`)
	var files []string
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(filepath.Join(c.root, folder))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && legal.MatchString(name) && filepath.Ext(name) != ".go" {
				files = append(files, filepath.Join(folder, name))
			}
		}
	}
	return files, nil
}
