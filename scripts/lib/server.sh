# shellcheck shell=bash
# Runs a throwaway server from the staged installation.

# shellcheck source=scripts/lib/stage.sh
. "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

# start_server [-c name=value]...: exports the PG* variables that reach it.
start_server() {
	local data launcher=()
	data=$(realpath -m "${HASHREL_DATA:-$scratch/server/data}")

	# Nothing in the caller's environment may lead to another cluster.
	unset PGDATA PGHOSTADDR PGSERVICE PGCLUSTER
	export PGHOST=$scratch/server PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
	export HASHREL_SERVER_LOG=$scratch/server.log

	make_server_folder "$PGHOST"
	[[ -f $data/PG_VERSION ]] || create_cluster "$data"
	if [[ -n ${HASHREL_VALGRIND:-} ]]; then
		use_valgrind
	fi

	# In a session of its own, so that ^C in psql does not stop the server.
	env -C / LC_ALL=C setsid "${as_server_user[@]}" "${launcher[@]}" \
		"$(command -v postgres)" -D "$data" -k "$PGHOST" \
		-c listen_addresses= -c fsync=off "$@" \
		</dev/null >>"$HASHREL_SERVER_LOG" 2>&1 &
	server_pid=$!
	on_exit stop_server

	until pg_isready -q; do
		if ! kill -0 "$server_pid" 2>/dev/null; then
			tail -n 20 "$HASHREL_SERVER_LOG" >&2
			die "the server did not start"
		fi
		sleep 0.1
	done
}

create_cluster() {
	[[ -z $(ls -A "$1" 2>/dev/null) ]] || die "$1 is neither empty nor a cluster"
	make_server_folder "$1"
	env -C / "${as_server_user[@]}" initdb -D "$1" --username=postgres \
		--auth=trust --encoding=UTF8 --locale=C --no-sync >/dev/null
}

# Sets the caller's $launcher.
use_valgrind() {
	cat "$root/scripts/valgrind.supp" \
		${PG_SOURCE:+"$PG_SOURCE/src/tools/valgrind.supp"} >"$scratch/valgrind.supp"
	launcher=(valgrind --quiet --leak-check=no --num-callers=30
		--suppressions="$scratch/valgrind.supp"
		"--error-markers=VALGRIND-BEGIN,VALGRIND-END")
}

# Fails if a process crashed or Valgrind complained, whatever the tests said.
stop_server() {
	local log=$HASHREL_SERVER_LOG status=0
	local crash='was terminated by signal|PANIC:  |^TRAP: '

	# Only a cluster that is kept deserves a checkpoint.
	if [[ -n ${HASHREL_DATA:-} ]]; then
		kill -INT "$server_pid" 2>/dev/null
	else
		kill -QUIT "$server_pid" 2>/dev/null
	fi
	wait "$server_pid"

	if grep -aqE "$crash" "$log"; then
		echo "The server crashed. From its log:"
		grep -aE -m 1 -B 10 -A 30 "$crash" "$log"
		status=1
	fi >&2
	if grep -aq VALGRIND-BEGIN "$log"; then
		echo "Valgrind found errors. The first of them:"
		awk '/VALGRIND-BEGIN/,/VALGRIND-END/ { print; if (++lines == 150) exit }' "$log"
		grep -a -m 3 'Valgrind detected' "$log"
		status=1
	fi >&2
	if [[ -n ${HASHREL_KEEP_LOG:-} ]]; then
		cp "$log" "$HASHREL_KEEP_LOG"
	fi
	return "$status"
}
