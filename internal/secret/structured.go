package secret

import "strings"

// The tokens here have several parts, or their mark in the middle.

// findJWT finds a signed or encrypted JSON Web Token. One with no signature
// grants nothing.
func findJWT(text string, at int) (Match, int) {
	if !strings.HasPrefix(text[at:], "eyJ") || !startsWord(text, at) {
		return Match{}, at
	}
	const shortestHeader, shortestSignature = 15, 16
	headerEnd := base64URL.skip(text, at)
	if headerEnd-at < shortestHeader {
		return Match{}, headerEnd
	}
	end, parts := headerEnd, 1
	match := Match{}
	for parts < 5 {
		dotAt := equals.skip(text, end)
		if !dot.has(text, dotAt) {
			break
		}
		end = base64URL.skip(text, dotAt+1)
		parts++
		if last := text[dotAt+1 : end]; (parts == 3 || parts == 5) && len(last) >= shortestSignature && !isPlaceholderBody(last) {
			match = Match{"jwt", at, end}
		}
	}
	return match, max(headerEnd, match.End)
}

// findAzureKey finds Microsoft's common key format, which Azure DevOps, OpenAI,
// Storage and others share: 52 random characters, then "JQQJ9".
func findAzureKey(text string, at int) (Match, int) {
	const randomPart, shortest, longest = 52, 84, 88
	start := at - randomPart
	if start < 0 || !strings.HasPrefix(text[at:], "JQQJ9") || !alnum.spells(text[start:at]) {
		return Match{}, at
	}
	end := equals.skip(text, alnum.skip(text, at))
	if end-start < shortest || end-start > longest || isPlaceholderBody(text[start:at]) {
		return Match{}, end
	}
	return Match{"azure-key", start, end}, end
}

// findEntraSecret finds an Entra ID client secret: three characters, "7Q~" or
// "8Q~", and 31 or 34 more.
func findEntraSecret(text string, at int) (Match, int) {
	const body = dotted | tilde
	start := at - 3
	if body.skipBack(text, at, 3) != start || text[at+1] != 'Q' || !startsWord(text, start) {
		return Match{}, at
	}
	end := start + 37
	if text[at] == '8' {
		end = start + 40
	}
	if end > len(text) || alnum.has(text, end) || !body.spells(text[at:end]) || isPlaceholderBody(text[at+3:end]) {
		return Match{}, at
	}
	return Match{"azure-client-secret", start, end}, end
}

// findAzureSignature finds the signature of a shared access URL: an HMAC-SHA256
// in base64, perhaps percent-encoded.
func findAzureSignature(text string, at int) (Match, int) {
	if at == 0 || strings.IndexByte("?&;", text[at-1]) < 0 && !strings.HasSuffix(text[:at], `\u0026`) {
		return Match{}, at
	}
	start := at + len("sig=")
	end := (base64Std | percent).skip(text, start)
	signature := text[start:end]
	padded := strings.HasSuffix(signature, "=") || hasSuffixFold(signature, "%3d")
	if len(signature)-2*strings.Count(signature, "%") != 44 || !padded || isPlaceholderBody(signature) {
		return Match{}, end
	}
	return Match{"azure-signature", start, end}, end
}

func findTerraformToken(text string, at int) (Match, int) {
	const idLength, shortest = 14, 60
	start, bodyStart := alnum.skipBack(text, at, idLength), at+len(".atlasv1.")
	end := base64URL.skip(text, bodyStart)
	if at-start != idLength || end-bodyStart < shortest || isPlaceholderBody(text[bodyStart:end]) {
		return Match{}, end
	}
	return Match{"terraform-token", start, end}, end
}

func findTelegramToken(text string, at int) (Match, int) {
	const shortestID, longestID, bodyLength = 8, 12, 35
	start, end := digit.skipBack(text, at, longestID), base64URL.skip(text, at+1)
	body := text[at+1 : end]
	if at-start < shortestID || len(body) != bodyLength || !strings.HasPrefix(body, "AA") || isPlaceholderBody(body) {
		return Match{}, end
	}
	return Match{"telegram-token", start, end}, end
}

// findMailchimpKey finds 32 hex digits and a data centre, such as "-us14".
func findMailchimpKey(text string, at int) (Match, int) {
	const length = 32
	number := at + len("-us")
	end := digit.skip(text, number)
	if end == number || end > number+2 || alnum.has(text, end) {
		return Match{}, end
	}
	start := lowerHex.skipBack(text, at, length)
	if at-start != length || !startsWord(text, start) || isPlaceholderBody(text[start:at]) {
		return Match{}, end
	}
	return Match{"mailchimp-key", start, end}, end
}

func findSlackWebhook(text string, at int) (Match, int) {
	route := at + len("hooks.slack.com/")
	routeEnd := lower.skip(text, route)
	switch text[route:routeEnd] {
	case "services", "workflows", "triggers":
		if strings.HasPrefix(text[routeEnd:], "/") {
			return webhookPath("slack-webhook", text, routeEnd+1, 20)
		}
	}
	return Match{}, routeEnd
}

func findDiscordWebhook(text string, at int) (Match, int) {
	if !strings.HasSuffix(text[:at], "discord.com") && !strings.HasSuffix(text[:at], "discordapp.com") {
		return Match{}, at
	}
	return webhookPath("discord-webhook", text, at+len("/api/webhooks/"), 60)
}

// webhookPath matches a path made of identifiers and a key.
func webhookPath(kind, text string, start, shortestKey int) (Match, int) {
	end := (base64URL | plusOrSlash).skip(text, start)
	path := strings.TrimRight(text[start:end], "/")
	if strings.Contains(path, "/") {
		for segment := range strings.SplitSeq(path, "/") {
			if len(segment) >= shortestKey && !isPlaceholderBody(segment) {
				return Match{kind, start, start + len(path)}, end
			}
		}
	}
	return Match{}, end
}
