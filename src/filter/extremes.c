/*
 * extremes.c
 *	  Ruling out many rows by the least and greatest values of their columns.
 *
 * The source shows a batch of three rows: each column's least value, its
 * greatest, and a NULL if it has one.  If an inequality fails for all three, it
 * fails for every value.  An equality is two inequalities.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "filter/extremes.h"
#include "keys/order_key.h"

#define NUM_ROWS 3

static Op *
compile_with_strategy(Program *program, const OpExpr *test, Comparison known,
					  StrategyNumber strategy)
{
	OpExpr *other = copyObject(unconstify(OpExpr *, test));

	other->opfuncid = comparison_function(known, strategy);
	return program_compile(program, (Expr *) other, LANE_BOOL);
}

/*
 * Ops that are each true of an extreme, if the step's condition is true of any
 * value.
 */
static List *
make_bounding_ops(Program *program, const Step *step)
{
	const OpExpr *test = (const OpExpr *) step->condition;
	Comparison known;
	bool is_left;

	if (IsA(test, NullTest) && IsA(((const NullTest *) test)->arg, Var))
		return list_make1(step->op);
	if (!IsA(test, OpExpr))
		return NIL;
	known = comparison_info(test->opfuncid, test->inputcollid);
	is_left = IsA(strip_relabel(linitial(test->args)), Var);
	if (known.strategy == InvalidStrategy ||
		known.strategy == NOT_EQUAL_STRATEGY ||
		(known.left->class != CLASS_INTEGER &&
		 known.left->class != CLASS_NUMERIC) ||
		!IsA(strip_relabel(list_nth(test->args, !is_left)), Var) ||
		contain_var_clause(list_nth(test->args, is_left)))
		return NIL;

	/*
	 * Where clocks go forward, local times lose their order as they get a zone.
	 */
	if ((is_left ? known.left : known.right)->oid == TIMESTAMPOID &&
		(is_left ? known.right : known.left)->oid == TIMESTAMPTZOID)
		return NIL;
	if (known.strategy != BTEqualStrategyNumber)
		return list_make1(step->op);
	return list_make2(
		compile_with_strategy(program, test, known, BTLessEqualStrategyNumber),
		compile_with_strategy(program, test, known,
							  BTGreaterEqualStrategyNumber));
}

static bool
condition_rejects(Program *program, Step *step)
{
	bool rejects = false;
	ListCell *cell;

	if (!step->is_bounded)
	{
		MemoryContext caller =
			MemoryContextSwitchTo(GetMemoryChunkContext(step));

		step->bounding_ops = make_bounding_ops(program, step);
		step->is_bounded = true;
		MemoryContextSwitchTo(caller);
	}
	foreach(cell, step->bounding_ops)
	{
		const Values *values =
			lfirst(cell) != NULL
				? op_evaluate(
					  lfirst(cell),
					  program_begin(program, all_rows, NUM_ROWS, WANTED_NONE))
				: NULL;
		int nfalse = 0;

		for (int i = 0; values != NULL && i < NUM_ROWS; i++)
			nfalse += !flagged(values->unsettled, i) &&
					  (flagged(values->isnull, i) || !values->bools[i]);
		rejects |= nfalse == NUM_ROWS;
		program_end(program);
	}
	return rejects;
}

static bool
threshold_rejects(Source *source, const Threshold *threshold, int column)
{
	RowIndex passed[NUM_ROWS];
	Vector extremes;

	if (threshold->key == NULL || (threshold->key->class != ORDER_INTEGER &&
								   threshold->key->class != ORDER_NUMERIC))
		return false;
	source_read(source, column, all_rows, NUM_ROWS, &extremes);
	return order_select_up_to(threshold->key, threshold->last_word, &extremes,
							  NUM_ROWS, passed) == 0;
}

static bool
keys_reject(Source *source, const RuntimeFilter *filter, int keyno, int column)
{
	const Key *key = &filter->keys->keys[keyno];
	const KeyForm form = key->form[STREAM];
	Vector extremes;
	Datum least;
	Datum greatest;

	if (filter->view == NULL || key->null_rule != NULL_MATCHES_NOTHING ||
		!relation_key_range(filter->view, keyno, &least, &greatest))
		return false;
	source_read(source, column, all_rows, NUM_ROWS, &extremes);
	return extremes.isnull[0] ||
		   datum_to_long(form, extremes.values[0]) >
			   datum_to_long(form, greatest) ||
		   datum_to_long(form, extremes.values[1]) < datum_to_long(form, least);
}

/*
 * A step that no row can pass, going by the extremes in the program's source;
 * or NULL.
 */
const Step *
find_rejecting_step(Program *program, const List *steps,
					ExtremesTest has_extremes, void *context)
{
	bool may_overtake = true;
	ListCell *cell;

	foreach(cell, steps)
	{
		Step *step = lfirst(cell);
		const RuntimeFilter *filter = step->filter;

		if (filter == NULL && may_overtake && step->column >= 0 &&
			has_extremes(context, step->column) &&
			condition_rejects(program, step))
			return step;
		/* An operand's error belongs to no row, so it must not be skipped. */
		if (filter == NULL && step->op->is_lazy &&
			program->nready < program->noperands)
			may_overtake = false;
		if (filter != NULL && filter->threshold != NULL &&
			has_extremes(context, step->columns[0]) &&
			threshold_rejects(program->source, filter->threshold,
							  step->columns[0]))
			return step;
		for (int k = 0;
			 filter != NULL && filter->keys != NULL && k < filter->keys->count;
			 k++)
			if (has_extremes(context, step->columns[k]) &&
				keys_reject(program->source, filter, k, step->columns[k]))
				return step;
	}
	return NULL;
}
