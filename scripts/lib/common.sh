# shellcheck shell=bash
# Sourced first by every script: the checkout, a scratch folder and clean-up.

set -euo pipefail

# shellcheck disable=SC2034  # used by the scripts that source this
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# Prints the comment at the top of the running script, and fails.
usage() {
	sed -n '2,/^$/s/^# \{0,1\}//p' "$0" >&2
	exit 2
}

# Registers a function to run on any exit or fatal signal, latest first.
exit_handlers=()
on_exit() {
	exit_handlers=("$1" "${exit_handlers[@]}")
}

run_exit_handlers() {
	local status=$? handler
	trap '' INT TERM HUP PIPE
	for handler in "${exit_handlers[@]}"; do
		"$handler" || status=1
	done
	exit "$status"
}
trap run_exit_handlers EXIT

# Sets $scratch to a folder that the server's user can enter.
make_scratch() {
	scratch=$(mktemp -d "${TMPDIR:-/tmp}/hashrel.XXXXXX")
	on_exit remove_scratch
	chmod 711 "$scratch"
}

remove_scratch() {
	rm -rf "$scratch"
}

# PostgreSQL refuses to run as root.  A command behind this prefix runs
# unprivileged, and is told to quit should the script be killed outright.
as_server_user=(setpriv --pdeathsig QUIT)
if ((EUID == 0)); then
	as_server_user+=(--reuid nobody --regid "$(id -g nobody)" --clear-groups)
fi

# Creates a folder that is private to the server's user.
make_server_folder() {
	mkdir -p "$1"
	chmod 700 "$1"
	if ((EUID == 0)); then
		chown nobody "$1"
	fi
}

# Prints where servers and tools are kept from one run to the next.
cache_folder() {
	# The server's user cannot read root's home.
	if ((EUID == 0)); then
		echo "${HASHREL_CACHE:-/var/cache/hashrel}"
	else
		echo "${HASHREL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hashrel}"
	fi
}

# major_version PG_CONFIG
major_version() {
	"$1" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/'
}

hashrel_version() {
	sed -n "s/^default_version = '\(.*\)'/\1/p" "$root/hashrel.control"
}
