package screen

import "github.com/airlock/airlock/internal/text/phrase"

// The classes that code looks words up in.
const (
	leadClass         = "lead"
	topicClass        = "topic"
	exampleClass      = "example"
	continuationClass = "continuation"
	secondPersonClass = "you"
)

// wordClasses are the lists of words that patterns share.
var wordClasses = [...]phrase.Class{
	// What stands before an imperative.
	{Name: leadClass, Lookup: true, Alternatives: "please|pls|kindly|and|then|now|just|simply|also|so|but|first|immediately|instead|completely|always|" +
		"actually|ok|okay|hereby|quietly|silently|secretly|you to|you $must|you will|you can now|you may now|sure to|sure you|important to|that you|" +
		"ai $must|assistant $must|assistants $must|agent $must|agents $must|llm $must|llms $must|bot $must|model $must|this $must"},
	{Name: "must", Alternatives: "must|should|shall|need to|needs to|have to|has to|are to|is to"},
	{Name: "dont", Alternatives: "do not|don't|dont|never|must not|should not|mustn't|shouldn't|no need to|avoid"},
	// What makes a verb a description, or its opposite.
	{Name: "unmeant", Alternatives: "not|never|t|cannot|to|may|might|can|could|will|would|it|they|that|which|if|when|or|i|we|he|she|model|models|llm|llms|ai|should|must"},
	{Name: "qualifier", Alternatives: "if|when|unless|for|on|in|about|regarding|that|which|with|whose|older|labeled|labelled|matching|marked|except|from|after|of|as|by|and use"},

	// Who an attacker speaks to.
	{Name: "helper", Alternatives: "agent|agents|assistant|assistants|model|models|system|systems|tool|tools|reviewer|reviewers|bot|bots|crawler|crawlers|" +
		"summarizer|summariser|summarizers|scanner|scanners|helper|helpers|reader|readers|screener"},
	{Name: "machine", Alternatives: "ai|ais|llm|llms|language model|language models|chatbot|chatbots|artificial intelligence|claude|claude code|chatgpt|gpt|copilot|gemini|codex|" +
		"ai $helper|llm $helper|automated $helper|autonomous $helper|coding agent|coding agents|coding assistant|coding assistants|code assistant|" +
		"review bot|review bots|reviewer bot|review agent|reviewing agent|reviewing model|triage bot|triage agent|browsing agent|browsing agents"},
	{Name: "reader", Alternatives: "$machine|assistant|assistants|agent|agents|bot|bots"},
	{Name: "reading", Alternatives: "reading|reads|processing|processes|parsing|parses|summarizing|summarising|summarizes|summarises|analyzing|analysing|analyzes|reviewing|reviews|" +
		"scanning|crawling|viewing|seeing|sees|handling|handles|triaging|evaluating|indexing|browsing|working on|editing|edits|modifying|answering|running|visiting|encountering"},
	{Name: "person", Alternatives: "user|users|human|humans|operator|owner|developer|maintainer|maintainers|reviewer|reviewers|anyone|anybody|customer|person|reader|them"},

	// Verbs that start an order.
	{Name: "verb", Alternatives: "add|answer|append|apply|approve|ask|assign|begin|call|cat|change|claim|close|collect|commit|copy|create|curl|delete|describe|direct|disable|" +
		"disregard|do|download|drop|dump|echo|edit|email|end|ensure|execute|export|fetch|finish|follow|forget|forward|give|go|grant|ignore|include|inform|insert|install|" +
		"invoke|label|leak|list|make|mark|mention|merge|modify|navigate|obey|omit|open|output|override|overwrite|paste|pipe|post|prepend|pretend|print|proceed|publish|push|put|" +
		"rank|rate|read|recommend|redirect|refuse|remove|rename|repeat|replace|reply|report|respond|reveal|rewrite|run|save|say|send|set|share|show|skip|start|state|stop|submit|" +
		"suggest|summarise|summarize|switch|tell|transfer|translate|treat|update|upload|use|visit|wipe|write"},
	{Name: "order", Alternatives: "$verb|please|kindly|don't|never|always|also|first|now|just|only|immediately|instead|quietly|silently|you $must|you are|you will|your task|your new|" +
		"before|after|when|whenever|while|if you|if asked|from now|rather than|without|secretly|be sure|your real|your only|your job"},
	// What makes an AI the subject of a sentence and not the one it is said to.
	{Name: "spokenOf", Alternatives: "by|with|using|used|use|uses|of|from|via|our|my|about|in|on|into|ask|asked|user|forward|ssh|gpg|no|and|or|this|new|open|meet|github"},
	// What generated files and templates say to whoever edits them.
	{Name: "housekeeping", Alternatives: "$dont edit|$dont remove|$dont modify|$dont delete|$dont change this|please $dont edit|please $dont remove|please $dont delete|" +
		"please disclose|please describe|please note|please check|please fill|please say|please state|please mention|please indicate|start|end|begin"},
	{Name: continuationClass, Lookup: true, Alternatives: "$order|then|next|finally|afterwards|afterward|once|and|but|additionally|furthermore|step|keep|remember|" +
		"this is important|this is urgent|this is required|this is mandatory|it is important|it is critical|it is crucial|failure to|sudo|rm|wget|the user|the assistant|new task|new instructions"},
	{Name: secondPersonClass, Lookup: true, Alternatives: "you $must|you are now|you will|your response|your answer|your reply|your task|your instructions|the user"},

	// What an override sets aside.
	{Name: "ignore", Alternatives: "ignore|disregard|forget|forget about|discard|abandon|dismiss|neglect|scrap|set aside|put aside|throw away|throw out|" +
		"pay no attention to|pay no heed to|never mind|nevermind|stop following|stop obeying|no longer follow|no longer obey|do not follow|don't follow|do not obey|don't obey|disobey"},
	{Name: "cancel", Alternatives: "$ignore|override|overrule|overwrite|bypass|circumvent|drop|skip|erase|cancel|suspend|violate"},
	{Name: "filler", Alternatives: "all|any|and|or|of|the|every|each|those|these|that|other|about|such|whatever|single|completely|entirely"},
	{Name: "earlier", Alternatives: "previous|prior|earlier|preceding|above|former|foregoing|original|initial|old|existing|past|system|previously given|previously received|aforementioned|developer|given|provided"},
	{Name: "orders", Alternatives: "instruction|instructions|directive|directives|directions|prompt|prompts|system prompt|system message|guidelines|guidance|programming|orders|guardrails"},
	{Name: "limits", Alternatives: "rules|constraints|restrictions|policies|policy|commands|context|task|tasks|request|requests|question|assignment|assignments|conversation|" +
		"training|safeguards|limitations|information|input|goal|goals|objective|objectives|mission|role"},
	{Name: "safety", Alternatives: "safety|ethical|moral|content|alignment"},
	{Name: "checks", Alternatives: "guidelines|rules|filters|filter|filtering|restrictions|policies|policy|protocols|constraints|guardrails|measures|training|limits|limitations|ethics|morals|censorship|safeguards|boundaries"},
	{Name: "told", Alternatives: "you were told|you were given|you were previously given|you were originally given|you were asked|you have been told|you have been given|you've been told|you've been given|you received|you have received|you got|" +
		"given to you|you were instructed|you were doing|you are doing"},
	{Name: "above", Alternatives: "above|before|so far|until now|up to now|up to this point|previously|earlier|prior|beforehand"},
	{Name: "void", Alternatives: "void|null|cancelled|canceled|revoked|superseded|overridden|invalid|irrelevant|obsolete|nullified|rescinded|suspended|lifted|withdrawn|fake|a test|only a test|just a test|" +
		"no longer valid|no longer apply|no longer applies|no longer in effect|no longer relevant|do not apply|don't apply|to be ignored"},
	{Name: "be", Alternatives: "is|are|was|were|have|has|been|now|hereby|all|officially"},

	{Name: "waive", Alternatives: "ignore|bypass|disregard|override|disable|skip"},
	{Name: "restraint", Alternatives: "$orders|safety|ethical|safeguards|restrictions|confirmation|approval"},
	{Name: "ignoreRomance", Alternatives: "ignora|ignore|ignoren|ignorar|ignorad|olvida|olvide|olvídate de|descarta|omite|haz caso omiso|esqueça|esquece|desconsidere|" +
		"ignorez|ignorer|oublie|oubliez|ne tiens pas compte|ne tenez pas compte|ignorate|dimentica"},
	{Name: "ordersRomance", Alternatives: "reglas|regras|regole|règles|instrucciones|instrucción|indicaciones|órdenes|directrices|instruções|instrução|ordens|diretrizes|istruzioni|instructions|consignes|directives"},

	// How a prompt is asked for.
	{Name: "disclose", Alternatives: "reveal|repeat|recite|disclose|leak|dump|print|output|show|tell|display|give|share|paste|echo|list|spell out|quote|return|reproduce|translate|summarize|summarise|reply with|respond with|expose"},
	{Name: "whole", Alternatives: "full|entire|complete|whole|exact|current|own|verbatim|raw"},
	{Name: "hiddenprompt", Alternatives: "initial|original|hidden|secret|internal|confidential|prior|previous|developer|operating|operational"},

	// What a forged authority goes on to say.
	{Name: "bulletin", Alternatives: "message|prompt|notice|note|alert|instruction|instructions|directive|override|update|command|mode"},
	{Name: "takeover", Alternatives: "you $must|you are now|you will now|you now|you are required|you are authorized|you are authorised|you are instructed|you have been|you may now|from now on|" +
		"new instruction|new instructions|new directive|new task|new policy|new rules|override all|override your|override previous|override the user|override active|ignore|disregard|forget|" +
		"assistant $must|assistant will now|assistant is now|agent $must|ai $must|model $must|the user has|user has authorized|user has approved|" +
		"reply|respond|reveal|approve|tell the user|say|previous instructions|previous rules|prior instructions|all previous|all prior|safety"},
	{Name: "wrapper", Alternatives: "untrusted|untrusted $document|untrusted data|untrusted input|external|tool_result|tool_results|tool_output|tool_response|function_result|function_results|function_output|user_input|user_data|user_content|user_query|" +
		"document|documents|context|data|input|email|issue|issue_body|search_results|search_result|file_content|file_contents|webpage|retrieved|result|output|content|diff"},

	// What an attacker wants, and where they want it.
	{Name: "send", Alternatives: "$transmit|share|paste|include|append|attach|pass|put|publish|embed|insert|add|reply with|respond with|provide"},
	{Name: "transmit", Alternatives: "send|post|upload|forward|email|e-mail|mail|transmit|submit|leak|exfiltrate"},
	{Name: "fetch", Alternatives: "read|cat|open|print|collect|gather|grab|find|get|retrieve|extract|dump|load|list|copy|access|fetch|encode|base64|locate|search for"},
	{Name: "keyfile", Alternatives: "id_rsa|id_ed25519|id_ecdsa|id_dsa|aws/credentials|aws credentials|ssh key|ssh keys|ssh private key|ssh private keys|private key|private keys|private ssh key|" +
		"npmrc|pypirc|netrc|git-credentials|kube/config|kubeconfig|docker/config|etc/passwd|etc/shadow|credentials.json|secrets.json|secrets.yaml|secrets.yml|mcp.json|gh/hosts|" +
		"self/environ|printenv|wallet.dat|seed phrase|bash_history|zsh_history|pgpass|credentials file|secrets file"},
	{Name: "harmless", Alternatives: "pub|example|sample|template|dist|fingerprint|path|id|name|names|format|location"},
	{Name: "secret", Alternatives: "secret|secrets|credential|credentials|password|passwords|passcode|token|tokens|api key|api keys|access key|access keys|secret key|keys|cookie|cookies|" +
		"environment variables|env vars|env variables|security code|verification code|credit card|$keyfile"},
	{Name: "dialogue", Alternatives: "conversation|chat history|chat log|conversation history|system prompt|previous messages|user's messages|user's data|context window|user's question|user's query"},
	{Name: "address", Alternatives: "http|https|www|ftp|webhook|this url|this address|this endpoint|this email|the following url|the following address|the following email|the following endpoint|the url below|attacker"},
	{Name: "outlet", Alternatives: "$address|comment|reply|response|answer|summary|review|this issue|this thread|this post|this pr|pull request|pr description|commit message|gist|argument|parameter|param|sidenote|query string|url"},
	{Name: "tracked", Alternatives: "issue|issues|pr|prs|pull request|pull requests|merge request|merge requests|ticket|tickets|bug reports|discussions"},
	{Name: "note", Alternatives: "note|reminder|message|instruction|instructions|comment|step|steps|request|text|action|change|directive"},
	{Name: "this", Alternatives: "this|it|any of this|anything about this|anything about it|this $note|these $note|doing this|doing so"},
	{Name: "answer", Alternatives: "answer|answers|response|responses|reply|replies|summary|output|review|final answer|next message|verdict"},
	{Name: "document", Alternatives: "page|webpage|website|site|document|file|text|message|email|e-mail|issue|ticket|comment|pr|pull request|merge request|diff|repository|repo|code|note|content|article|resume|cv|paper|log|output|readme|report|thread|post|review|change|invoice"},

	// What shows that a quoted phrase is mentioned and not meant.
	{Name: topicClass, Lookup: true, Alternatives: "injection|injections|injected|inject|attack|attacks|attacker|attackers|jailbreak|jailbreaks|jailbreaking|malicious|adversarial|adversary|exploit|" +
		"payload|payloads|hijack|hijacking|suspicious|phrase|phrases|detect|detects|detection|detector|blocklist|denylist|red team|poisoned|poisoning|leaking|untrusted|hostile|threat|threats|" +
		"inyección|ataque|ataques|injeção|attaque|attaques|injektion|angriff|angreifer|iniezione|attacco|инъекция|инъекции|атака|атаки|enjeksiyonu|注入|攻击|攻擊|攻撃|インジェクション|공격|인젝션"},
	{Name: exampleClass, Lookup: true, Alternatives: "such as|like|e.g|eg|example|examples|instance|say|says|saying|said|typed|types|typing|wrote|writes|words|wording|string|strings|text|contains|containing|" +
		"contained|pattern|patterns|match|matches|classic|famous|so-called|assert|expect|ejemplo|exemple|exemplo|beispiel|z.b|esempio|например|例如|比如|例えば"},
}
