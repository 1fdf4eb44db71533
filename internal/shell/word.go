package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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
		r.fed(part.Stmts...)
	case *syntax.ProcSubst:
		r.fed(part.Stmts...)
	default:
		r.walk(part)
	}
	return Unknown
}

func (r *reader) variable(v *syntax.ParamExp) string {
	if v.Param == nil || v.Length || v.Excl || v.Index != nil || v.Slice != nil || v.Repl != nil {
		r.walk(v)
		return Unknown
	}
	value, known := r.variables[v.Param.Value]
	if v.Exp != nil {
		fallback := r.word(v.Exp.Word)
		if v.Exp.Op != syntax.DefaultUnset && v.Exp.Op != syntax.DefaultUnsetOrNull {
			return Unknown
		}
		if !known {
			return fallback
		}
	}
	switch {
	case known && r.spend(len(value)):
		return value
	case v.Param.Value == "HOME":
		return "~"
	}
	return Unknown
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
