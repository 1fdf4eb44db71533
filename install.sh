#!/bin/sh
# Installs airlock and airlock-hook from a release address. docs/install.md says more.
set -eu

fail() {
	printf 'install.sh: %s\nhint: %s\n' "$1" "$2" >&2
	exit 2
}

# Prints the protocols that the address, and any redirect from it, may use.
protocols_for() {
	case $1 in
	https://*) echo '=https' ;;
	*) printf '%s\n' "$1" | grep -Eq '^http://(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?(/|$)' && echo '=https,http' ;;
	esac
}

fetch() {
	curl --fail --silent --show-error --location --globoff --proto "$protocols" --proto-redir =https \
		--connect-timeout 30 --max-time 900 --max-filesize "$2" --output "$stage/$1" "$address/$1" ||
		fail "cannot fetch $1" 'check the address and the connection; nothing was changed'
}

platform() {
	case $(uname -s) in
	Linux) system=linux ;;
	Darwin) system=darwin ;;
	*) fail "this script is for Linux and macOS, not $(uname -s)" 'on Windows, unpack the zip; elsewhere, build from source' ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) echo "${system}_amd64" ;;
	aarch64 | arm64) echo "${system}_arm64" ;;
	*) fail "there is no release for $(uname -m)" 'build from source' ;;
	esac
}

# Prints the highest version for this platform and its checksum. Pre-releases do not count.
latest() {
	tr -d '\r' <"$stage/checksums.txt" |
		sed -En "s/^([0-9a-f]{64}) +\*?(\.\/)?airlock_([0-9]+\.[0-9]+\.[0-9]+)_$1\.tar\.gz\$/\3 \1/p" |
		sort -t . -k 1,1n -k 2,2n -k 3,3n | tail -n 1
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

main() {
	if [ $# -lt 1 ] || [ $# -gt 2 ] || [ "${1#-}" != "$1" ]; then
		fail 'it takes a release address, and optionally a folder' 'sh install.sh https://HOST/PATH ~/.local/bin'
	fi
	address=${1%/}
	folder=${2:-${HOME:?}/.local/bin}
	protocols=$(protocols_for "$address") ||
		fail 'the address is not https, so anyone on the way could swap the programs' 'use an https address'
	command -v curl >/dev/null || fail 'curl is missing' 'install it, or unpack the archive by hand'
	target=$(platform)

	stage=$(mktemp -d)
	beside=$stage
	trap 'rm -rf "$stage" "$beside"' EXIT
	trap 'exit 2' HUP INT TERM
	fetch checksums.txt 1048576
	release=$(latest "$target")
	[ -n "$release" ] || fail "checksums.txt lists no release for $target" 'check the address; install a pre-release by hand'
	version=${release% *}
	archive=airlock_${version}_$target.tar.gz
	fetch "$archive" 209715200
	[ "$(sha256 <"$stage/$archive")" = "${release#* }" ] ||
		fail "$archive does not match its checksum, so nothing was changed" 'try again; if it stays so, tell whoever keeps the address'

	case $folder in /*) ;; *) folder=$PWD/$folder ;; esac
	# Beside the old programs, so that each is replaced by one rename and a hook always finds a whole one.
	{ mkdir -p "$folder" && beside=$(mktemp -d "$folder/.airlock-update-XXXXXX"); } ||
		fail "cannot write to $folder" 'name a folder of your own'
	for program in airlock-hook airlock; do
		[ ! -d "$folder/$program" ] || fail "$folder/$program is a folder" 'move it away; nothing was changed'
		tar -xzOf "$stage/$archive" "$program" >"$beside/$program" ||
			fail "cannot unpack $program" 'check the free space; nothing was changed'
		chmod 755 "$beside/$program"
	done
	[ "$(env -i "$beside/airlock" version)" = "airlock v$version" ] ||
		fail 'the program does not start here, or reports another version' 'nothing was changed; tell whoever keeps the address'
	trap '' HUP INT TERM
	mv -f "$beside/airlock-hook" "$beside/airlock" "$folder/"

	printf 'Installed airlock v%s in %s.\n' "$version" "$folder"
	case :$PATH: in
	*:"${folder%/}":* | *:"${folder%/}"/:*) ;;
	*) printf '%s is not on your PATH. Add it in the start-up file of your shell.\n' "$folder" ;;
	esac
	echo 'Next: "airlock install" guards your agents, and "airlock doctor" proves it.'
}

# Last, so that a download that was cut short runs nothing.
main "$@"
