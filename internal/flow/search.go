package flow

import (
	"slices"
	"strings"

	"github.com/airlock/airlock/internal/secret"
)

// search handles grep and its like.
func (in invocation) search() data {
	o := in.options("-e -f -g --glob --include --exclude --exclude-dir -A -B -C -m -t --type")
	if setting, ok := in.pickedSetting(o); ok {
		return setting
	}
	d := in.filter()
	for _, pattern := range o.values("-g --glob --include") {
		if !strings.HasPrefix(pattern, "!") {
			d = d.with(data{secrets: in.files(pattern).secrets})
		}
	}
	isRecursive := o.has("-r -R --recursive") || list("rg ag").has(in.Name) && in.stdinIsEmpty()
	if folder := in.folderOf(in.Command); isRecursive && len(o.operands) <= 1 && in.isDependency(folder) {
		d = d.with(in.read(folder))
	}
	if strings.HasSuffix(in.Name, "grep") && list("-q -c -l -L --quiet --count").hasAny(in.Args) {
		return data{local: "the output of grep"}
	}
	return d
}

// pickedSetting returns what "grep ^NAME .env" prints, which is only as secret as that variable.
func (in invocation) pickedSetting(o options) (d data, ok bool) {
	const plainlyHarmless list = "version port host hostname env environment name region mode level"
	name, isWholeName := strings.CutSuffix(strings.TrimPrefix(o.operand(0), "^"), "=")
	widens := slices.ContainsFunc(o.flags, func(f flag) bool { return !list("-E -F -h -m -s -w").has(f.name) })
	if len(o.operands) != 2 || widens || name == "" || strings.ContainsFunc(name, isNotNameRune) {
		return d, false
	}
	files := in.pathsOf(in.Command, o.operand(1))
	if len(files) != 1 || !in.matches(files[0], ".env .env.* *.env") || in.wrote(files[0]) {
		return d, false
	}
	in.touch(files[0], false)
	d = variableData(name).with(data{local: "a setting"})
	text := in.textOf(files[0])
	if text == nil {
		return d, len(d.secrets) > 0 || (isWholeName || strings.HasPrefix(o.operand(0), "^")) && plainlyHarmless.has(last(wordsOf(name)))
	}
	for line := range strings.Lines(*text) {
		if !strings.Contains(line, name) {
			continue
		}
		variable, _, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		held := variableData(strings.TrimSpace(variable))
		if len(held.secrets) == 0 && len(secret.Find(line)) > 0 {
			return d, false
		}
		d = d.with(held)
	}
	return d, true
}
