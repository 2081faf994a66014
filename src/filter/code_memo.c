/*
 * code_memo.c
 *	  Testing a condition once for each different value of a column.
 *
 * Where a column's values come from few stored rows, such as the entries of a
 * dictionary, we remember for each of those whether it passes.
 */
#include "postgres.h"

#include "filter/code_memo.h"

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
	uint64 epoch; /* of the program's operands */
	uint32 nunknown;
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
		if (unlikely(memo->verdicts[codes[i]] == CODE_UNKNOWN))
		{
			memo->verdicts[codes[i]] = CODE_FAILS;
			positions[count++] = i;
		}
	}
	if (count == 0)
		return true;
	values = op_evaluate(step->op, frame_narrow(frame, positions, count));
	for (int n = 0; n < count; n++)
		memo->verdicts[codes[positions[n]]] =
			flagged(values->unsettled, n)
				? CODE_UNKNOWN
				: !flagged(values->isnull, n) && values->bools[n];
	if (flags_if_any(values->unsettled, count) != NULL)
		memo->nunknown = PG_UINT32_MAX;
	else
		memo->nunknown -= count;
	return memo->nunknown != PG_UINT32_MAX;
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
	uint32 codes[BATCH_ROWS];
	bool *passes;

	if (origin.nrows == 0 || origin.nrows > MAX_CODES)
		return -1;
	if (memo == NULL)
		memo = step->memo = MemoryContextAllocZero(GetMemoryChunkContext(step),
												   sizeof(CodeMemo));
	if (memo->origin != origin.id || memo->epoch != program->epoch)
	{
		memo->origin = origin.id;
		memo->epoch = program->epoch;
		memo->nunknown = origin.nrows;
		memset(memo->verdicts, CODE_UNKNOWN, origin.nrows);
	}
	if (memo->nunknown == PG_UINT32_MAX)
		return -1;
	source_trace(source, step->column, all_rows, frame->rows, frame->count,
				 codes);
	if (memo->nunknown > 0 && !learn_codes(step, frame, codes))
		return -1;
	passes = frame_array(frame, bool);
	for (int i = 0; i < frame->count; i++)
		passes[i] = memo->verdicts[codes[i]];
	return flags_select(passes, frame->count, positions);
}
