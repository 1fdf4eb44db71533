package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/airlock/airlock/internal/secret"
)

// The characters that a backslash escapes in each kind of quoting. Unquoted, it escapes all.
const (
	unquoted         = ""
	quotedByDocument = "$`\\"
	doubleQuoted     = quotedByDocument + `"`
)

func (r *reader) words(words []*syntax.Word) []string {
	var values []string
	for _, word := range words {
		if r.isAllArguments(word) {
			values = append(values, r.arguments...)
			continue
		}
		value := r.word(word)
		// An unquoted variable is split, which is how $CURL becomes a command with its options.
		if _, isVariable := word.Parts[0].(*syntax.ParamExp); isVariable && len(word.Parts) == 1 {
			values = append(values, strings.Fields(value)...)
		} else {
			values = append(values, value)
		}
	}
	return values
}

func (r *reader) word(word *syntax.Word) string { return r.parts(word, unquoted) }

func (r *reader) parts(word *syntax.Word, quoting string) string {
	if word == nil {
		return ""
	}
	var value strings.Builder
	for _, part := range word.Parts {
		value.WriteString(r.part(part, quoting))
	}
	return value.String()
}

func (r *reader) part(part syntax.WordPart, quoting string) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return unescape(part.Value, quoting)
	case *syntax.SglQuoted:
		if part.Dollar {
			return unescapeC(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		return r.parts(&syntax.Word{Parts: part.Parts}, doubleQuoted)
	case *syntax.ParamExp:
		return r.variable(part)
	case *syntax.CmdSubst:
		return r.fed(part.Stmts...).hole()
	case *syntax.ProcSubst:
		return r.fed(part.Stmts...).hole()
	}
	r.walk(part)
	return Range{}.hole()
}

// variable returns a variable's value. What an operator such as ${x:0:8} makes
// of it is not worked out, so that result is a hole with the same origins.
func (r *reader) variable(v *syntax.ParamExp) string {
	if v.Param == nil || v.Length {
		r.walk(v)
		return Range{}.hole()
	}
	name := v.Param.Value
	value, known := r.variables[name]
	switch {
	case known:
		r.spend(len(value))
	case name == "HOME":
		value = "~"
	case name == "PWD":
		value = "."
	default:
		value = holeMark + "$" + name + holeMark
	}
	switch {
	case r.err != nil:
		return ""
	case v.Excl || v.Slice != nil || v.Repl != nil:
		r.walk(v)
		return holesOnly(value)
	case v.Index != nil:
		r.walk(v.Index)
	}
	if v.Exp == nil {
		return value
	}
	switch other := r.word(v.Exp.Word); v.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		// The default says what kind of value to expect, unless a credential may take its place.
		if !known && other != "" && !secret.IsCredentialName(name) {
			return other
		}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return other
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
	default:
		return holesOnly(value)
	}
	return value
}

// unescapeC reads the inside of $'…'. Package expand does too, but links os/user and with it cgo.
func unescapeC(literal string) string {
	var plain []byte
	for literal != "" {
		r, multibyte, rest, err := strconv.UnquoteChar(literal, '\'')
		switch {
		case err != nil:
			plain, rest = append(plain, literal[0]), literal[1:]
		case multibyte:
			plain = append(plain, string(r)...)
		default:
			plain = append(plain, byte(r))
		}
		literal = rest
	}
	return string(plain)
}

func unescape(literal, quoting string) string {
	if !strings.Contains(literal, `\`) {
		return literal
	}
	var plain strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (quoting == unquoted || strings.IndexByte(quoting, literal[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(literal[i])
	}
	return plain.String()
}
