package syntax

const (
	cKeywords = `#define #elif #else #endif #error #if #ifdef #ifndef #include #pragma #undef auto break case const continue default do
		else enum extern for goto if inline register restrict return sizeof static struct switch typedef union volatile while `
	cTypes = `NULL bool char double false float int int8_t int16_t int32_t int64_t long nullptr short signed size_t ssize_t true
		uint8_t uint16_t uint32_t uint64_t unsigned void `
	scriptKeywords = `as async await break case catch class const continue debugger default delete do else export extends finally for
		from function if import in instanceof let new of return static super switch this throw try typeof var void while yield `
	scriptTypes = `false null true undefined `
)

// programs lists the programming languages.
func programs() []*language {
	slashes, stars, hash := lineComment("//"), blockComment("/*", "*/"), lineComment("#")
	double, single, triple := quoted(`"`), quoted("'"), longString(`"""`)
	character := single.at(aroundCharacter)
	script := []region{slashes, stars, double, single.at(outsideWord), longString("`")}
	return []*language{{
		names: "golang", files: ".go .templ", calls: true,
		regions: []region{slashes, stars, double, character, longString("`").raw()},
		keywords: `break case chan const continue default defer else fallthrough for func go goto if import interface map package range
			return select struct switch type var`,
		types: `any bool byte comparable complex64 complex128 error false float32 float64 int int8 int16 int32 int64 iota nil rune string
			true uint uint8 uint16 uint32 uint64 uintptr`,
	}, {
		files: ".c", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars, double, character}, keywords: cKeywords, types: cTypes,
	}, {
		names: "c++ objc", files: ".cc .cpp .cxx .h .hh .hpp .cu .m .mm", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars, between(`R"(`, `)"`, String).at(outsideWord), double, character},
		keywords: cKeywords + `catch class co_await co_return concept consteval constexpr decltype delete explicit final friend mutable
			namespace new noexcept operator override private protected public requires template this throw try typename using virtual`,
		types: cTypes,
	}, {
		names: "csharp c#", files: ".cs", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars, triple.raw(), between(`@"`, `"`, String), double, character},
		keywords: `abstract as async await base break case catch class const continue default delegate do else enum event finally for
			foreach get if in init interface internal is lock namespace new out override partial private protected public readonly record
			ref return sealed set static struct switch this throw try typeof using var virtual when where while yield`,
		types: "bool byte char decimal double dynamic false float int long null object short string true uint ulong void",
	}, {
		names: "groovy", files: ".java .gradle .groovy jenkinsfile", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars, triple, double, single},
		keywords: `abstract assert break case catch class continue def default do else enum extends final finally for if implements import
			instanceof interface native new package permits private protected public record return sealed static super switch
			synchronized this throw throws transient try var volatile while yield`,
		types: "boolean byte char double false float int long null short true void",
	}, {
		names: "kotlin", files: ".kt .kts", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars.nesting(), triple.raw(), double, character},
		keywords: `abstract as break by catch class companion const continue data do else enum finally for fun if import in init inline
			interface internal is lateinit object open override package private protected public return sealed super suspend this throw
			try typealias val var when while`,
		types: "false null true",
	}, {
		files: ".scala .sbt", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars.nesting(), triple.raw(), double, character},
		keywords: `abstract case catch class def do else enum extends final finally for given if implicit import lazy match new object
			override package private protected return sealed super then this throw trait try type using val var while with yield`,
		types: "false null true",
	}, {
		files: ".swift", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars.nesting(), triple, double},
		keywords: `actor as async await break case catch class continue default defer deinit do else enum extension fileprivate final for
			func guard if import in init inout internal is let mutating override private protocol public repeat return self some static
			struct super switch throw throws try typealias var weak where while`,
		types: "false nil true",
	}, {
		files: ".dart", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars.nesting(), triple, longString("'''"), double, single},
		keywords: `abstract as async await break case catch class const continue default do else enum export extends factory final finally
			for if implements import in is late mixin new required return static super switch this throw try var while with yield`,
		types: "bool double dynamic false int null num true void",
	}, {
		names: "rust", files: ".rs", calls: true, capitalsAreTypes: true,
		regions: []region{
			slashes, stars.nesting(), between(`r##"`, `"##`, String), between(`r#"`, `"#`, String), between(`r"`, `"`, String).at(outsideWord),
			{open: `"`, close: `"`, kind: String, escapes: true, multiline: true}, character,
		},
		keywords: `as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub ref
			return self static struct super trait type unsafe use where while`,
		types: "bool char f32 f64 false i8 i16 i32 i64 i128 isize str true u8 u16 u32 u64 u128 usize",
	}, {
		files: ".zig", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, {open: `\\`, kind: String}, double, character},
		keywords: `and break catch comptime const continue defer else enum errdefer error export extern fn for if inline or orelse packed
			pub return struct switch test try union unreachable var while`,
		types: "anytype bool f32 f64 false i8 i16 i32 i64 isize null true type u8 u16 u32 u64 undefined usize void",
	}, {
		names: "javascript node", files: ".js .jsx .mjs .cjs", calls: true, capitalsAreTypes: true, alsoInWords: "$",
		regions: script, keywords: scriptKeywords, types: scriptTypes,
	}, {
		names: "typescript", files: ".ts .tsx .mts .cts", calls: true, capitalsAreTypes: true, alsoInWords: "$",
		regions:  script,
		keywords: scriptKeywords + "abstract declare enum implements interface keyof namespace private protected public readonly satisfies type",
		types:    scriptTypes + "any bigint boolean never number object string symbol unknown",
	}, {
		names: "python python3 starlark", files: ".py .pyi .bzl .bazel", calls: true, capitalsAreTypes: true,
		regions: []region{hash, triple, longString("'''"), double, single},
		keywords: `and as assert async await break class continue def del elif else except finally for from global if import in is lambda
			nonlocal not or pass raise return try while with yield`,
		types: "bool bytes cls dict float int list self set str tuple",
	}, {
		names: "ruby", files: ".rb .rake .gemspec gemfile rakefile", calls: true, capitalsAreTypes: true,
		regions: []region{hash, between("=begin", "=end", Comment).at(lineStart), double, single},
		keywords: `alias and begin break case class def do else elsif end ensure for if in module next not or private raise require rescue
			retry return self super then unless until when while yield`,
		types: "false nil true",
	}, {
		files: ".php", calls: true, capitalsAreTypes: true,
		regions: []region{slashes, stars, {open: "#[", close: "]", kind: Type}, hash, double, single},
		keywords: `$this abstract as break case catch class const continue default do echo else elseif enum extends final finally fn for
			foreach function if implements instanceof interface match namespace new private protected public readonly require return
			static switch throw trait try use while yield`,
		types: "array bool false float int mixed null self string true void",
	}, {
		names: "perl", files: ".pl .pm", calls: true,
		regions:  []region{hash.at(afterBlank), double, single},
		keywords: "and die do else elsif eq for foreach if last local my ne next not or our package require return sub unless until use while",
		types:    "undef",
	}, {
		files: ".lua", calls: true,
		regions:  []region{between("--[[", "]]", Comment), lineComment("--"), between("[[", "]]", String), double, single},
		keywords: "and break do else elseif end for function goto if in local not or repeat return then until while",
		types:    "false nil self true",
	}, {
		names: "elixir", files: ".ex .exs", calls: true, capitalsAreTypes: true,
		regions: []region{hash, triple, double, single},
		keywords: `after alias and case catch cond def defmacro defmodule defp defstruct do else end fn for if import in not or raise
			receive require rescue try unless use when with`,
		types: "false nil true",
	}, {
		names: "haskell", files: ".hs .elm", capitalsAreTypes: true, alsoInWords: "'",
		regions:  []region{blockComment("{-", "-}").nesting(), lineComment("--"), double, character},
		keywords: "case class data deriving do else if import in instance let module newtype of qualified then type where",
	}, {
		names: "shell console", files: ".sh .bash .zsh .bashrc .zshrc .profile", alsoInWords: "-",
		// Strings end with their line, because an apostrophe in a here-document would swallow the rest.
		regions: []region{hash.at(afterBlank), double, single.raw()},
		keywords: `break case continue declare do done elif else esac eval exec exit export fi for function if in local readonly return set
			shift source then trap unset until while`,
		types: "false true",
	}, {
		names: "powershell pwsh", files: ".ps1 .psm1", anyCase: true, alsoInWords: "-",
		regions:  []region{blockComment("<#", "#>"), hash, double.raw(), single.raw()},
		keywords: "begin break catch class continue do else elseif end finally for foreach function if in param process return switch throw try while",
		types:    "$false $null $true",
	}, {
		files: ".sql", anyCase: true, calls: true,
		regions: []region{lineComment("--"), stars, single.raw()},
		keywords: `add all alter and as asc begin between by cascade case check column commit conflict constraint create default delete desc
			distinct do drop else end exists foreign from group having if in index inner insert into is join key left like limit not offset
			on or order outer primary references returning select set table then trigger union unique update using values view when where with`,
		types: "bigint blob boolean date false int integer jsonb null numeric real serial text timestamp true uuid varchar",
	}}
}
