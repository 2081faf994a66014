# Targets that need no PGXS to start, and leave the system's PostgreSQL alone.

TASKS = setup demo test test-versions test-upstream test-sqlsmith \
	test-valgrind test-install fuzz bench lint format dist deb
.PHONY: $(TASKS)

export PG_CONFIG
scripts = $(top)/scripts

VERSIONS = 15 16 17 18
SEED = 1
QUERIES = 1000
DURATION = 60

# A quarter of the memory, but no more than the benchmark's data needs.
SHARED_BUFFERS = $(shell awk '/^MemTotal/ { mb = $$2 / 4096; \
	printf "%dMB", (mb > 4096 ? 4096 : mb) }' /proc/meminfo)

setup:
	@$(scripts)/setup

demo: setup
	@$(scripts)/with-server -c shared_buffers=512MB \
		-c shared_preload_libraries=hashrel -c hashrel.cache_size=64MB \
		psql -X -q -v ON_ERROR_STOP=1 -f $(scripts)/demo.sql

# TESTS: any of regress, isolation, tap, cases, fuzz.  REGRESS: some of sql/.
test:
	@$(scripts)/setup python3 libipc-run-perl
	@$(scripts)/run-tests $(TESTS)

test-versions: setup
	@$(scripts)/test-versions $(VERSIONS)

test-upstream:
	@$(scripts)/setup python3
	@$(top)/test/upstream/run

# DURATION is in seconds.
test-sqlsmith:
	@$(scripts)/setup python3 sqlsmith
	@$(top)/test/sqlsmith/run $(DURATION) $(SEED)

test-valgrind:
	@$(scripts)/setup python3 valgrind
	@HASHREL_VALGRIND=1 $(scripts)/run-tests $(or $(TESTS),regress cases fuzz)

test-install: dist deb
	@$(scripts)/setup unzip
	@$(scripts)/test-install

fuzz:
	@$(scripts)/setup python3
	@$(top)/test/fuzz/run --seed $(SEED) --queries $(QUERIES)

bench:
	@$(scripts)/setup python3
	@$(scripts)/with-server -c session_preload_libraries=hashrel \
		-c shared_buffers=$(SHARED_BUFFERS) -c max_wal_size=4GB \
		python3 $(top)/bench/run.py $(SUITES)

lint:
	@$(scripts)/setup git clang-format-14 clang-tidy-14 shellcheck python3
	@$(scripts)/lint

format:
	@$(scripts)/setup git clang-format-14
	@$(scripts)/lint --fix

dist:
	@$(scripts)/setup git
	@$(scripts)/package zip

deb:
	@$(scripts)/setup git build-essential debhelper postgresql-server-dev-all
	@$(scripts)/package deb
