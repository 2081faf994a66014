/*
 * condition_run.c
 *	  Running a simple condition over a batch.
 *
 * Each test sets passes[i] for the i'th row; NULLs are dealt with afterwards.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "expr/condition.h"

static void
test_integer_range(const Condition *condition, const Vector *column, int count,
				   bool *passes)
{
	const uint64 low = condition->low;
	const uint64 width = (uint64) condition->high - low;
	int64 values[BATCH_ROWS];

	form_to_longs(condition->forms[0], column, all_rows, count, values);
	for (int i = 0; i < count; i++)
		passes[i] = (uint64) values[i] - low <= width;
}

static void
test_integer_columns(const Condition *condition, const Vector *column,
					 const Vector *other, int count, bool *passes)
{
	/* Bit 0 accepts "less", bit 1 "equal" and bit 2 "greater". */
	static const uint8 outcomes[] = {
		[BTLessStrategyNumber] = 1,	   [BTLessEqualStrategyNumber] = 3,
		[BTEqualStrategyNumber] = 2,   [BTGreaterEqualStrategyNumber] = 6,
		[BTGreaterStrategyNumber] = 4, [NOT_EQUAL_STRATEGY] = 5};
	const int accepted = outcomes[condition->strategy];
	int64 a[BATCH_ROWS];
	int64 b[BATCH_ROWS];

	form_to_longs(condition->forms[0], column, all_rows, count, a);
	form_to_longs(condition->forms[1], other, all_rows, count, b);
	for (int i = 0; i < count; i++)
		passes[i] =
			(accepted >> ((a[i] >= b[i]) + (a[i] > b[i]))) & !other->isnull[i];
}

static void
test_integer_list(const Condition *condition, const Vector *column, int count,
				  bool *passes)
{
	int64 values[BATCH_ROWS];

	form_to_longs(condition->forms[0], column, all_rows, count, values);
	for (int i = 0; i < count; i++)
	{
		const int64 *item = condition->integers;

		/* A binary search with nothing to mispredict. */
		for (int left = condition->nitems; left > 1; left -= left / 2)
			item += item[left / 2] <= values[i] ? left / 2 : 0;
		passes[i] = *item == values[i];
	}
}

static inline bool
list_has_string(const Condition *condition, KeyBytes value)
{
	bool found = false;

	if (condition->nitems > 4)
		return bsearch(&value, condition->strings, condition->nitems,
					   sizeof(KeyBytes), compare_strings) != NULL;
	for (int item = 0; item < condition->nitems; item++)
		found |= key_bytes_equal(value, condition->strings[item]);
	return found;
}

static void
test_bytes(const Condition *condition, const Vector *column, int count,
		   bool *passes)
{
	for (int i = 0; i < count; i++)
	{
		KeyBytes value;

		passes[i] = false;
		if (column->isnull[i])
			continue;
		value = key_bytes(condition->forms[0], column->values[i]);
		passes[i] = condition->kind == TEST_LIKE
						? like_matches(condition->pattern, value)
						: list_has_string(condition, value);
		key_bytes_release(value);
	}
}

static void
test_call(const Condition *condition, const Vector *column, int count,
		  ExprContext *context, bool *passes)
{
	FunctionCallInfo call = condition->call;
	MemoryContext caller =
		MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		call->args[condition->column_argument].value = column->values[i];
		call->isnull = false;
		passes[i] = !column->isnull[i] &&
					DatumGetBool(FunctionCallInvoke(call)) && !call->isnull;
		if (!CurrentMemoryContext->isReset)
			ResetExprContext(context);
	}
	MemoryContextSwitchTo(caller);
}

/* Narrow "rows", of which there is at least one, to those that pass. */
int
condition_run(Condition *condition, Source *source, ExprContext *context,
			  RowIndex *rows, int count)
{
	Vector columns[2];
	bool passes[BATCH_ROWS];
	bool negated;
	int kept = 0;

	if (!condition->ready)
		condition_evaluate_operand(condition, context);
	if (condition->rejects_all || condition->accepts_all)
		return condition->accepts_all ? count : 0;

	source_read(source, condition->columns[0], rows, count, &columns[0]);
	switch (condition->kind)
	{
		case TEST_NULL:
			memcpy(passes, columns[0].isnull, count);
			vector_clear_nulls(&columns[0], count);
			break;
		case TEST_INTEGER_RANGE:
			test_integer_range(condition, &columns[0], count, passes);
			break;
		case TEST_INTEGER_COLUMNS:
			source_read(source, condition->columns[1], rows, count,
						&columns[1]);
			test_integer_columns(condition, &columns[0], &columns[1], count,
								 passes);
			break;
		case TEST_INTEGER_LIST:
			test_integer_list(condition, &columns[0], count, passes);
			break;
		case TEST_BYTES_LIST:
		case TEST_LIKE:
			test_bytes(condition, &columns[0], count, passes);
			break;
		case TEST_CALL:
			test_call(condition, &columns[0], count, context, passes);
			break;
	}

	negated = condition->negated;
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += (passes[i] ^ negated) & !columns[0].isnull[i];
	}
	return kept;
}
