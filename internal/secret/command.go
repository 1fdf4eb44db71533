package secret

import "strings"

// Short flags mean a password only to certain programs, so each finder here
// looks this far for the program or its flag.
const longestCommand = 256

// findUserFlag finds the password in curl -u user:password.
func findUserFlag(text string, at int) (Match, int) {
	flagEnd := (letter | dash).skip(text, at)
	if !blank.has(text, at-1) || !(blank|equals).has(text, flagEnd) {
		return Match{}, flagEnd
	}
	argument := readLiteral(text, flagEnd+1, ";")
	user, password, _ := strings.Cut(argument.in(text), ":")
	if password == "" || !strings.Contains(text[max(0, at-longestCommand):at], "curl ") || !isCredentialValue(password, chosenByPerson) {
		return Match{}, argument.end
	}
	return Match{KindCredential, argument.start + len(user) + 1, argument.end}, argument.end
}

// findMySQLPassword finds mysql -pPASSWORD. After a space comes a database.
func findMySQLPassword(text string, at int) (Match, int) {
	programEnd := lower.skip(text, at+len("mysql"))
	if !blank.has(text, programEnd) {
		return Match{}, programEnd
	}
	return passwordAfterFlag(text, programEnd, " -p")
}

// findShortPasswordFlag finds -p PASSWORD after sshpass, or after the login
// command of docker, podman, helm, az and the like.
func findShortPasswordFlag(text string, at int) (Match, int) {
	if hasPrefixFold(text[at:], "sshpass") && !strings.HasPrefix(text[at+len("sshpass"):], " -p") {
		return Match{}, at // a later -p is ssh's port
	}
	return passwordAfterFlag(text, at, " -p ")
}

func passwordAfterFlag(text string, from int, flag string) (Match, int) {
	command := text[from:min(len(text), from+longestCommand)]
	i := strings.Index(command, flag)
	if i < 0 {
		return Match{}, from + len(command)/2
	}
	if end := strings.LastIndexAny(command[:i], "\n;|&"); end >= 0 {
		return Match{}, from + end
	}
	value := readLiteral(text, from+i+len(flag), ";")
	if !isCredentialValue(value.in(text), chosenByPerson) {
		return Match{}, value.end
	}
	return Match{KindCredential, value.start, value.end}, value.end
}
