package flow

import (
	"slices"
	"strings"
)

// A program is a source with its strings sorted by what is done with them.
type program struct {
	source
	// pieces are all the strings, and named those that may be files that it reads.
	pieces, named    []string
	written, deleted []string
	// knowsTargets is set if each written string was traced to a call that writes.
	knowsTargets bool
}

func readProgram(text string, isCommandLine bool) program {
	p := program{source: readSource(text)}
	// Strings that are evaluated are code too.
	isAllCode := isCommandLine || evaluatesAnswer(p.bare)
	if isCommandLine {
		p.pieces = strings.FieldsFunc(strings.ReplaceAll(text, `\`, "/"), func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'();,@|=<>", r) })
		p.named = p.pieces
	} else {
		p.sortStrings()
	}
	if isAllCode || p.mentions(spawnSigns) {
		p.bare = lowerASCII(text)
	}
	if isAllCode && p.mentions(writeSigns) {
		p.written, p.knowsTargets = slices.Concat(p.written, p.named), false
	}
	if isAllCode && p.mentions(deleteSigns) {
		p.deleted = slices.Concat(p.deleted, p.named)
	}
	return p
}

func (p *program) sortStrings() {
	for _, l := range p.literals {
		p.pieces = append(p.pieces, l.text)
		// Loading a file into the environment is using it. What is then taken from there goes by its own name.
		if !hasAnySuffix(p.bare[:l.from], "load_dotenv(", "dotenv_path=", "dotenv.load(", "loadenvfile(", "config({ path: ", "config({path:") {
			p.named = append(p.named, l.text)
		}
	}
	joined := p.joinedLiterals()
	for _, l := range joined {
		if !slices.Contains(p.pieces, l.text) {
			p.named = append(p.named, l.text)
		}
	}
	p.written, p.knowsTargets = p.targets(joined, p.writingCalls())
	p.deleted, _ = p.targets(joined, p.deletingCalls())
}

// targets returns the strings that reach some calls. If one call's cannot be traced, that may be any string.
func (p *program) targets(joined []literal, calls []span) (texts []string, traced bool) {
	const mostCalls = 32
	for i, call := range calls {
		reaching := slices.DeleteFunc(textsOf(joined, p.withDefinitions([]span{call})...), isWriteMode)
		if len(reaching) == 0 || i == mostCalls {
			return p.named, false
		}
		texts = append(texts, reaching...)
	}
	slices.Sort(texts)
	return slices.Compact(texts), true
}

func isWriteMode(text string) bool {
	return list("w a x wb ab xb wt at w+ a+ r+ rb+ r+b wb+ > >>").has(text)
}

// writingCalls returns the expressions that name a file which is written.
func (s source) writingCalls() []span {
	const (
		firstArgument list = "writefile appendfile file.write( file_put_contents createwritestream writetextfile os.create( set-content add-content out-file"
		anyArgument   list = "shutil.copy shutil.move os.symlink os.replace os.rename copyfile renamesync cpsync symlinksync urlretrieve"
	)
	calls := slices.Concat(s.arguments(firstArgument, ","), s.arguments(anyArgument, ""), s.receivers(".write_text .write_bytes .symlink_to"))
	for at := range offsets(s.bare, "open") {
		if arguments := s.argumentsOf(at, ""); slices.ContainsFunc(textsOf(s.literals, arguments), isWriteMode) {
			if at > 0 && s.bare[at-1] == '.' {
				arguments.from = s.receiverOf(at - 1).from
			}
			calls = append(calls, arguments)
		}
	}
	return calls
}

// deletingCalls returns the expressions that name a file which is deleted.
func (s source) deletingCalls() []span {
	calls := s.receivers(".unlink() .unlink(missing_ok")
	for _, call := range s.arguments(deleteSigns, ",") {
		if call.from < call.to && !strings.HasPrefix(s.bare[call.from:], "missing_ok") {
			calls = append(calls, call)
		}
	}
	return calls
}

func (s source) arguments(functions list, stops string) (spans []span) {
	for _, function := range functions.words() {
		for at := range offsets(s.bare, function) {
			spans = append(spans, s.argumentsOf(at+len(strings.TrimSuffix(function, "(")), stops))
		}
	}
	return spans
}

func (s source) receivers(methods list) (spans []span) {
	for _, method := range methods.words() {
		for at := range offsets(s.bare, method) {
			spans = append(spans, s.receiverOf(at))
		}
	}
	return spans
}
