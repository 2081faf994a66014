/*
 * code_memo.c
 *	  Testing a condition once for each different value of a column.
 *
 * Where a column's values come from few stored rows, such as the entries of a
 * dictionary, we remember for each of those whether it passes.
 */
#include "postgres.h"

#include "base/types.h"
#include "filter/code_memo.h"
#include "rules/state.h"

#define MAX_CODES 4096

enum
{
	CODE_FAILS,
	CODE_PASSES,
	CODE_UNKNOWN
};

typedef struct CodeMemo
{
	uint64 origin;
	uint64 epoch;	 /* of the program's operands */
	bool is_useless; /* for this origin and epoch */
	uint8 verdicts[MAX_CODES];
} CodeMemo;

/*
 * Test one row for each code that is new.  Returns false if a kernel has no
 * answer.
 */
static bool
learn_codes(const Step *step, Frame *frame, const uint32 *codes)
{
	CodeMemo *memo = step->memo;
	RowIndex *positions = frame_array(frame, RowIndex);
	const Values *values;
	int count = 0;

	for (int i = 0; i < frame->count; i++)
	{
		if (memo->verdicts[codes[i]] == CODE_UNKNOWN)
		{
			memo->verdicts[codes[i]] = CODE_FAILS;
			positions[count++] = i;
		}
	}
	values = op_evaluate(step->op, frame_narrow(frame, positions, count));
	for (int n = 0; n < count; n++)
		memo->verdicts[codes[positions[n]]] =
			!flagged(values->isnull, n) && values->bools[n];
	memo->is_useless = flags_if_any(values->unsettled, count) != NULL;
	return !memo->is_useless;
}

/* Returns whether all the codes have a verdict. */
static bool
recall_verdicts(const uint8 *restrict verdicts, const uint32 *restrict codes,
				int count, uint8 *restrict passes)
{
	uint8 seen = 0;

	for (int i = 0; i < count; i++)
		seen |= passes[i] = verdicts[codes[i]];
	return (seen & CODE_UNKNOWN) == 0;
}

/* A comparison of integers or decimals is as quick to make as to remember. */
bool
condition_gains_from_codes(const Expr *condition)
{
	const OpExpr *test = (const OpExpr *) condition;
	Comparison known;

	if (!IsA(test, OpExpr))
		return !IsA(test, Var) && !IsA(test, NullTest);
	known = comparison_info(test->opfuncid, test->inputcollid);
	return known.strategy == InvalidStrategy ||
		   known.left->class == CLASS_STRING ||
		   !(IsA(strip_relabel(linitial(test->args)), Var) ||
			 IsA(strip_relabel(lsecond(test->args)), Var));
}

/*
 * Store the positions of the rows that pass a condition on one column, and
 * count them.  Returns -1 if they must be tested one by one.
 */
int
select_by_codes(Step *step, Frame *frame, RowIndex *positions)
{
	Program *program = frame->program;
	Source *source = program->source;
	Origin origin =
		source_trace(source, step->column, all_rows, all_rows, 0, NULL);
	CodeMemo *memo = step->memo;
	uint32 *codes;
	uint8 *passes;

	if (origin.nrows == 0 || origin.nrows > MAX_CODES)
		return -1;
	/* A setting may change long before the origin does. */
	if (memo == NULL && expression_state_use(step->condition, NIL).reads != 0)
	{
		step->uses_codes = false;
		return -1;
	}
	if (memo == NULL)
		memo = step->memo = MemoryContextAllocZero(GetMemoryChunkContext(step),
												   sizeof(CodeMemo));
	if (memo->origin != origin.id || memo->epoch != program->epoch)
	{
		memo->origin = origin.id;
		memo->epoch = program->epoch;
		memo->is_useless = false;
		memset(memo->verdicts, CODE_UNKNOWN, origin.nrows);
	}
	if (memo->is_useless)
		return -1;
	codes = frame_array(frame, uint32);
	source_trace(source, step->column, all_rows, frame->rows, frame->count,
				 codes);
	passes = frame_array(frame, uint8);
	while (!recall_verdicts(memo->verdicts, codes, frame->count, passes))
		if (!learn_codes(step, frame, codes))
			return -1;
	return flags_select((bool *) passes, frame->count, positions);
}
