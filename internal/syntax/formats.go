package syntax

// formats lists the languages of data, markup and configuration.
func formats() []*language {
	slashes, stars, hash := lineComment("//"), blockComment("/*", "*/"), lineComment("#").at(afterBlank)
	double, single := quoted(`"`), quoted("'").raw().at(outsideWord)
	markupComment := blockComment("<!--", "-->")
	return []*language{{
		files: ".json .jsonc .jsonl .json5 .ipynb .sarif", afterKey: ":",
		regions: []region{slashes, stars, double}, types: "false null true",
	}, {
		files: ".yaml .yml", afterKey: ":", alsoInWords: "-./",
		regions: []region{hash, double, single}, types: "false null true",
	}, {
		files: ".toml cargo.lock poetry.lock uv.lock", afterKey: "=", alsoInWords: "-",
		regions: []region{lineComment("#"), {open: "[", close: "]", kind: Keyword, place: lineStart}, longString(`"""`), longString("'''").raw(), double, single},
		types:   "false true",
	}, {
		names: "dotenv", files: ".ini .cfg .conf .env .properties .editorconfig .gitconfig .service", afterKey: "=", alsoInWords: "-.",
		regions: []region{hash, wholeLine(";", Comment), wholeLine("[", Keyword), double, single}, types: "false true",
	}, {
		files: ".html .htm .xml .svg .vue .svelte .xaml .csproj .plist", tags: true, afterKey: "=", alsoInWords: "-:",
		regions: []region{markupComment, between("<![CDATA[", "]]>", String), double.raw()},
	}, {
		files: ".css .scss .less", afterKey: ": ", alsoInWords: "-%", calls: true,
		regions:  []region{stars, slashes.at(afterBlank), double, quoted("'")},
		keywords: "!important @container @font-face @import @include @keyframes @layer @media @mixin @supports @use",
	}, {
		names: "terraform", files: ".tf .tfvars .hcl", afterKey: "= ", alsoInWords: "-", calls: true,
		regions:  []region{hash, slashes, stars, double},
		keywords: "data dynamic for if in locals module output provider resource terraform variable",
		types:    "bool false null number string true",
	}, {
		names: "protobuf", files: ".proto", capitalsAreTypes: true,
		regions:  []region{slashes, stars, double},
		keywords: "enum extend import map message oneof option optional package repeated reserved returns rpc service stream syntax",
		types:    "bool bytes double false fixed32 fixed64 float int32 int64 sint32 sint64 string true uint32 uint64",
	}, {
		files: ".graphql .gql", capitalsAreTypes: true,
		regions:  []region{lineComment("#"), longString(`"""`), double},
		keywords: "directive enum extend fragment implements input interface mutation on query scalar schema subscription type union",
		types:    "false null true",
	}, {
		names: "docker", files: "dockerfile containerfile .dockerfile", alsoInWords: "-.",
		regions:  []region{hash, double, single},
		keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL ONBUILD RUN SHELL STOPSIGNAL USER VOLUME WORKDIR",
	}, {
		names: "make", files: "makefile gnumakefile .mk", afterKey: ":", alsoInWords: "-.",
		regions:  []region{hash, double, single},
		keywords: "define else endef endif export ifdef ifeq ifndef ifneq include override",
	}, {
		names: "markdown", files: ".md .mdx .markdown", prose: true,
		regions: []region{markupComment, wholeLine("#", Keyword), wholeLine("```", String), quoted("`").raw()},
	}, {
		files: ".diff .patch", prose: true,
		regions: []region{wholeLine("+", String), wholeLine("-", Keyword), wholeLine("@@", Comment)},
	}, {
		names: "text plain plaintext", files: ".txt", prose: true,
	}}
}
