// Package filekind tells from a file's path what it probably holds. Paths have forward slashes.
package filekind

import (
	"path"
	"slices"
	"strings"
)

// IsWrittenByTools reports whether a file is a lock file, vendored or generated.
func IsWrittenByTools(file string) bool {
	var (
		locks    = []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "go.work.sum", "Package.resolved"}
		folders  = []string{"vendor", "node_modules", "dist", "__snapshots__"}
		suffixes = []string{
			".lock", ".lockb", ".lockfile", ".min.js", ".min.css", ".js.map", ".css.map", ".svg", ".pb.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2_grpc.py",
			".gen.go", "_generated.go", ".generated.ts", ".designer.cs", ".g.dart", ".freezed.dart", ".mo", ".pyc", ".tar",
		}
	)
	folder, name := path.Split(file)
	return slices.Contains(locks, name) ||
		slices.ContainsFunc(folders, func(part string) bool { return strings.Contains("/"+folder, "/"+part+"/") }) ||
		slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// HoldsKeys reports whether a file is named like a store of keys.
func HoldsKeys(file string) bool {
	patterns := [...]string{
		".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "*.p12", "*.pfx", "id_rsa*", "id_ecdsa*", "id_ed25519*", ".netrc", ".npmrc", ".pypirc",
		"*.tfvars", "*.tfstate*", "kubeconfig*", "credentials", "*credentials*.json", "*service?account*.json", "secrets.json", "secrets.y*ml", "secrets.toml",
	}
	name := strings.ToLower(path.Base(file))
	return slices.ContainsFunc(patterns[:], func(pattern string) bool { matched, _ := path.Match(pattern, name); return matched })
}

// IsData reports whether a file is a picture, an archive, a table or the like, and so neither prose nor code.
func IsData(file string) bool {
	return hasExtension(file, " .png .jpg .jpeg .gif .webp .avif .ico .icns .bmp .tif .tiff .psd .pdf .docx .xlsx .pptx .mp3 .mp4 .mov .webm .ogg .wav .flac "+
		".ttf .otf .woff .woff2 .eot .zip .gz .tgz .bz2 .xz .zst .7z .jar .whl .exe .dll .so .dylib .a .o .class .wasm .bin .dat .db .sqlite .jks .kdbx "+
		".onnx .pt .npy .pkl .parquet .csv .tsv .jsonl .log .po .pot .snap .golden ")
}

// IsProse reports whether a file is documentation.
func IsProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	return name == "readme" || name != "cmakelists.txt" && !strings.HasPrefix(name, "requirements") &&
		hasExtension(name, " .md .mdx .markdown .rst .adoc .asciidoc .txt .org .rdoc .pod ")
}

func hasExtension(file, list string) bool {
	extension := strings.ToLower(path.Ext(file))
	return !strings.Contains(extension, " ") && strings.Contains(list, " "+extension+" ")
}
