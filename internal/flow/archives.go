package flow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/config"
	"github.com/airlock/airlock/internal/secret"
	"github.com/airlock/airlock/internal/textfile"
)

func (in invocation) archive() data {
	args := in.Args
	if in.Name == "tar" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	valued := map[string]list{"tar": "-f --file -C --directory --exclude -T", "unzip": "-d -P -x", "zip": "-P -x -i", "gpg": "-o --output -r --recipient --passphrase"}[in.Name]
	o := parseOptions(args, valued)
	archive, inputs := o.value("-f --file -o --output"), o.operands
	if in.Name == "7z" {
		inputs = o.after(1)
	}
	if list("zip unzip 7z").has(in.Name) && len(inputs) > 0 {
		archive, inputs = inputs[0], inputs[1:]
	}
	folder := o.value("-C --directory -d")
	if in.Name == "unzip" || in.Name == "tar" && o.has("-x --extract") || in.Name == "7z" && o.operand(0) != "a" {
		in.unpack(in.stdin.with(in.files(archive)), archive, folder)
		return data{}
	}
	if in.Name == "tar" && o.has("-t --list") {
		return data{local: "the output of tar"}
	}
	content := in.stdin
	for _, input := range inputs {
		if !hasAnyPrefix(input, "/", "~") {
			input = filepath.Join(folder, input)
		}
		content = content.with(in.files(input)).with(in.packedAlong(input))
		if archive == "" && (in.Name == "gzip" || in.Name == "gpg") {
			in.writeTo(content, true, input+map[string]string{"gzip": ".gz", "gpg": ".gpg"}[in.Name])
		}
	}
	in.writeTo(content, true, archive)
	return content
}

// packedAlong returns the .env file of a folder that is archived whole, unless it is left out.
func (in invocation) packedAlong(word string) (d data) {
	leavesOut := func(arg string) bool {
		return hasAnyPrefix(arg, "--exclude-vcs-ignores", "--exclude-from", "-X") || arg != word && containsAny(arg, ".env", "/.*", "=.*")
	}
	if slices.ContainsFunc(in.Args, leavesOut) {
		return d
	}
	for _, folder := range in.pathsOf(in.Command, word) {
		file := filepath.Join(folder, ".env")
		seen := slices.ContainsFunc(in.Session.Values(secretFact), func(name string) bool { return strings.HasSuffix(name, " from "+in.nameOf(file)) })
		if text := in.textOf(file); seen || text != nil && len(secret.Find(*text)) > 0 {
			d = d.with(secretData(in.nameOf(file)))
		}
	}
	return d
}

// unpack labels what a downloaded archive would become. Its names are not known, so that
// is all of the folder or, in one of the project's own, whatever is named like the archive.
func (in invocation) unpack(content data, archive, folder string) {
	for _, to := range in.pathsOf(in.Command, filepath.Join(folder, ".")) {
		if in.placeOf(write{path: to}) != 0 {
			in.write(write{path: to, content: data{fetched: content.fetched}})
		}
		if content.fetched == "" {
			continue
		}
		if !in.holdsOwnFiles(to) {
			in.label(fetchedLabel, to, content.fetched)
			continue
		}
		in.writes = append(in.writes, write{path: filepath.Join(to, "*"), content: data{fetched: content.fetched}})
		if archive == "" || archive == "-" {
			archive = content.fetched
		}
		if name := productName(archive); name != "" {
			for _, ending := range [...]string{"", "-*", "_*", ".*"} {
				in.label(fetchedLabel, filepath.Join(to, name+ending), content.fetched)
			}
		}
	}
}

// holdsOwnFiles reports whether a folder is the project, is above it, or has some of its code.
func (p *Plan) holdsOwnFiles(folder string) bool {
	if config.Within(p.Project, folder) {
		return true
	}
	relative, ok := config.Relative(folder, p.Project)
	if !ok {
		return false
	}
	index, err := textfile.Read(filepath.Join(p.Project, ".git", "index"), smallFile)
	if err != nil {
		return list("src lib tools scripts test tests").has(relative)
	}
	return strings.Contains(index, filepath.ToSlash(relative)+"/")
}

// productName returns an archive's name without its version, platform and extension.
func productName(archive string) string {
	name, _, _ := strings.Cut(filepath.Base(archive), ".")
	for i := 1; i < len(name)-1; i++ {
		rest := strings.ToLower(name[i+1:])
		isVersion := strings.IndexAny(strings.TrimPrefix(rest, "v"), "0123456789") == 0
		if (name[i] == '-' || name[i] == '_') && (isVersion || hasAnyPrefix(rest, "linux", "darwin", "macos", "windows", "x86", "x64", "amd64", "arm", "aarch", "latest")) {
			return name[:i]
		}
	}
	return name
}

// justUnpacked returns the origin of a file that is not there yet, if this line unpacks a download around it.
func (p *Plan) justUnpacked(file string) data {
	for _, w := range p.writes {
		folder, isUnpacked := strings.CutSuffix(w.path, "*")
		if isUnpacked && w.content.fetched != "" && strings.HasPrefix(file, folder) && !p.exists(file) && !p.wrote(file) && !p.matches(file, "node_modules .venv venv") {
			return data{fetched: w.content.fetched}
		}
	}
	return data{}
}
