# shellcheck shell=bash
# Runs the steps of a test run and adds up their results.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

make_scratch
total_passed=0
total_failed=0
step_results=()

# step NAME COMMAND...: counts what COMMAND's last "N passed, N failed" says,
# or else COMMAND itself as one test.  A failing COMMAND is never all passes.
step() {
	local name=$1 status=0 counts passed failed
	shift
	echo "=== $name"
	"$@" 2>&1 | tee "$scratch/step.log" || status=$?
	counts=$(sed -nE 's/^([0-9]+) passed, ([0-9]+) failed$/\1 \2/p' \
		"$scratch/step.log" | tail -n 1)
	read -r passed failed <<<"${counts:-$((status == 0)) 0}"
	if ((status != 0 && failed == 0)); then
		failed=1
	fi
	total_passed=$((total_passed + passed))
	total_failed=$((total_failed + failed))
	step_results+=("$name: $passed passed, $failed failed")
}

# Prints the totals, and fails unless something passed and nothing failed.
report() {
	echo "=== summary"
	printf '%s\n' "${step_results[@]}"
	echo "$total_passed passed, $total_failed failed"
	((total_failed == 0 && total_passed > 0))
}
