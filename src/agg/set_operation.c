/*
 * set_operation.c
 *	  INTERSECT and EXCEPT as an aggregation.
 *
 * The rows of both inputs are grouped together, and each group counts its rows
 * and those of the right input.  That says how often it is to be returned.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/fmgroids.h"

#include "agg/layout.h"
#include "agg/set_operation.h"

/* The left input's columns, and a mark that is NULL in that input's rows. */
typedef struct BothInputs
{
	Source source;
	Source *left;
	Source *right;
	int mark;

	bool has_left_rows;
	bool is_at_right;
} BothInputs;

typedef struct SetResults
{
	Source source;
	Source *groups;
	SetOpCmd command;
	int first_count; /* the column */

	/* How often each group of its batch is still to be returned. */
	int ngroups;
	int next_group;
	int64 copies[BATCH_ROWS];

	RowIndex batch[BATCH_ROWS];
} SetResults;

/*
 * Without a left row there is no result.  In a parallel query, any participant
 * that has seen one reads what is left of the right input.
 */
static int
both_next(Source *source, Demand demand)
{
	BothInputs *self = (BothInputs *) source;
	int count = self->is_at_right ? 0 : source_next(self->left, demand);

	self->has_left_rows |= count > 0;
	self->is_at_right = count == 0;
	if (self->is_at_right && self->has_left_rows)
		count = source_next(self->right, demand);

	/* A rescan restarts only the inputs. */
	if (count == 0)
		self->has_left_rows = self->is_at_right = false;
	return count;
}

static void
both_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	BothInputs *self = (BothInputs *) source;

	if (column == self->mark)
		vector_fill(result, count, BoolGetDatum(true), !self->is_at_right);
	else
		source_pass_read(self->is_at_right ? self->right : self->left, column,
						 all_rows, rows, count, result);
}

static const SourceOps both_ops = {.next = both_next, .read = both_read};

static Aggref *
make_count(Var *argument)
{
	Aggref *count = makeNode(Aggref);

	count->aggfnoid = argument != NULL ? F_COUNT_ANY : F_COUNT_;
	count->aggtype = INT8OID;
	count->aggkind = AGGKIND_NORMAL;
	if (argument != NULL)
		count->args =
			list_make1(makeTargetEntry((Expr *) argument, 1, NULL, false));
	return count;
}

/* The result must be read to its end. */
SetInput
set_input_create(Source *left, Source *right, TupleDesc left_columns)
{
	BothInputs *self = palloc(sizeof(BothInputs));
	Var *mark = makeVar(INDEX_VAR, (AttrNumber) (left_columns->natts + 1),
						BOOLOID, -1, InvalidOid, 0);

	*self = (BothInputs){{&both_ops}, left, right, left_columns->natts};
	return (SetInput){&self->source,
					  columns_with(left_columns, list_make1(mark)),
					  list_make2(make_count(NULL), make_count(mark))};
}

static inline int64
copies_of(SetOpCmd command, int64 left, int64 right)
{
	if (command == SETOPCMD_INTERSECT)
		return left > 0 && right > 0;
	if (command == SETOPCMD_INTERSECT_ALL)
		return Min(left, right);
	if (command == SETOPCMD_EXCEPT)
		return right == 0;
	return Max(left - right, 0);
}

static bool
next_groups(SetResults *self, Demand demand)
{
	Vector all;
	Vector right;

	self->next_group = 0;
	if ((self->ngroups = source_next(self->groups, demand)) == 0)
		return false;
	source_read(self->groups, self->first_count, all_rows, self->ngroups, &all);
	source_read(self->groups, self->first_count + 1, all_rows, self->ngroups,
				&right);
	for (int g = 0; g < self->ngroups; g++)
		self->copies[g] = copies_of(self->command,
									DatumGetInt64(all.values[g]) -
										DatumGetInt64(right.values[g]),
									DatumGetInt64(right.values[g]));
	return true;
}

static int
results_next(Source *source, Demand demand)
{
	SetResults *self = (SetResults *) source;
	int count = 0;

	while (count == 0 &&
		   (self->next_group < self->ngroups || next_groups(self, demand)))
	{
		CHECK_FOR_INTERRUPTS();
		while (count < BATCH_ROWS && self->next_group < self->ngroups)
			if (self->copies[self->next_group]-- > 0)
				self->batch[count++] = self->next_group;
			else
				self->next_group++;
	}
	return count;
}

static void
results_read(Source *source, int column, const RowIndex *rows, int count,
			 Vector *result)
{
	SetResults *self = (SetResults *) source;

	source_pass_read(self->groups, column, self->batch, rows, count, result);
}

static void
results_reset(Source *source)
{
	SetResults *self = (SetResults *) source;

	self->ngroups = self->next_group = 0;
}

static const SourceOps results_ops = {
	.next = results_next, .read = results_read, .reset = results_reset};

/* "groups" is the aggregation of a SetInput that has "ncolumns". */
Source *
set_results_create(Source *groups, SetOpCmd command, int ncolumns)
{
	SetResults *self = palloc0(sizeof(SetResults));

	self->source.ops = &results_ops;
	self->groups = groups;
	self->command = command;
	self->first_count = ncolumns;
	return &self->source;
}
