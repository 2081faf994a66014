# shellcheck shell=bash
# Builds hashrel out of tree and stages it in a throwaway copy of PostgreSQL.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Sets $pg_config, $pg_major and $build for the installation $PG_CONFIG names.
select_installation() {
	local bindir key
	bindir=$("${PG_CONFIG:-pg_config}" --bindir) ||
		die "no PostgreSQL found: run \"make setup\" or set PG_CONFIG"
	[[ -x $bindir/postgres ]] || die "no server in $bindir"
	pg_config=$bindir/pg_config
	pg_major=$(major_version "$pg_config")
	key=$(cksum <<<"$root $bindir")
	build=$root/build/pg$pg_major-${key%% *}
	# conda-forge keeps the compiler that PGXS names next to the server.
	PATH=$bindir:$PATH
}

# Runs make in $build, whatever flags a make above us was given.
make_out_of_tree() {
	mkdir -p "$build"
	MAKEFLAGS='' flock "$build" make -s --no-print-directory -j"$(nproc)" \
		-C "$build" -f "$root/Makefile" PG_CONFIG="$pg_config" "$@"
}

# Links a folder's entries into the stage, bar any hashrel installed there.
mirror() {
	mkdir -p "$stage$1"
	find "$1/" -mindepth 1 -maxdepth 1 ! -name 'hashrel*' ! -name extension \
		-exec ln -s -t "$stage$1" {} +
}

# rewrite_padded_paths PROGRAM DIR...: conda installs a program by overwriting
# long placeholder paths in it, which defeats PostgreSQL's own relocation.  The
# padding left behind lets us do the same; other builds have none.
rewrite_padded_paths() {
	STAGE=$stage DIRS=$(printf '%s\n' "${@:2}") perl -0777 -pi -e '
		my $room = length $ENV{STAGE};
		for my $dir (split /\n/, $ENV{DIRS}) {
			s/\0\K\Q$dir\E\0{$room}(?=\0{32})/$ENV{STAGE}$dir/g;
		}' "$1"
}

# Sets $stage to a copy of the installation that lacks hashrel and is fit to
# be a DESTDIR, and puts its programs first on PATH.
relocate_installation() {
	local bindir libdir sharedir headers program
	bindir=$("$pg_config" --bindir)
	libdir=$("$pg_config" --pkglibdir)
	sharedir=$("$pg_config" --sharedir)
	headers=$("$pg_config" --includedir-server)
	stage=$scratch/install

	umask 022
	mirror "$bindir"
	mirror "$libdir"
	mirror "$sharedir"
	mirror "$sharedir/extension"
	mkdir -p "$stage${headers%/*}"
	ln -s "$headers" "$stage$headers"

	# These find the rest of the installation from their own resolved path.
	for program in postgres initdb pg_ctl pg_config; do
		cp --remove-destination "$bindir/$program" "$stage$bindir/"
		rewrite_padded_paths "$stage$bindir/$program" "$libdir" "$sharedir"
	done
	[[ $("$stage$bindir/pg_config" --sharedir) -ef $stage$sharedir ]] ||
		die "the installation in $bindir cannot be relocated"
	export PATH=$stage$bindir:$PATH PG_CONFIG=$stage$bindir/pg_config
}

stage_hashrel() {
	select_installation
	make_scratch
	relocate_installation
	make_out_of_tree install DESTDIR="$stage" >&2
}
