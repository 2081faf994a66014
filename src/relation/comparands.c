/*
 * comparands.c
 *	  Reducing one side's values in some inequalities to words.
 *
 * Core computes a value only for the pairs that reach its condition, and we do
 * for every row.  So nothing here may fail.  A row whose value is in doubt gets
 * a word that rules no pair out, and the condition then decides as it does in
 * core.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "port/pg_bswap.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rangetypes.h"
#include "utils/typcache.h"

#include "expr/expr.h"
#include "keys/order_key.h"
#include "relation/comparands.h"

typedef struct WordMaker
{
	const Inequality *inequality;
	const Comparand *comparand;
	bool is_lesser;
	int column; /* if there is no evaluator */
	Evaluator *evaluator;
	TypeCacheEntry *range_type;
	OrderKey order;
	bool is_exact; /* different values have different words */
} WordMaker;

struct Comparands
{
	Source source; /* passes reads on to "input", which varies */
	Source *input;
	MemoryContext scratch;
	bool has_doubted;
	int count;
	WordMaker makers[MAX_INEQUALITIES];
	int ndoubted; /* rows of the current batch */
	RowIndex doubted[MAX_INEQUALITIES * BATCH_ROWS];
};

static void
pass_read(Source *source, int column, const RowIndex *rows, int count,
		  Vector *result)
{
	source_pass_read(((Comparands *) source)->input, column, all_rows, rows,
					 count, result);
}

static const SourceOps passing_ops = {.read = pass_read};

/*
 * Call this while "node" is being initialized.  A Var stands for column
 * varattno - 1 - first_column.  Returns NULL if there are no inequalities.
 */
Comparands *
comparands_create(PlanState *node, const List *inequalities, Side side,
				  int first_column)
{
	Comparands *self;

	if (inequalities == NIL)
		return NULL;
	self = palloc0(sizeof(Comparands));
	self->source.ops = &passing_ops;
	self->scratch = AllocSetContextCreate(
		CurrentMemoryContext, "hashrel comparands", ALLOCSET_DEFAULT_SIZES);
	self->count = list_length(inequalities);
	for (int n = 0; n < self->count; n++)
	{
		const Inequality *inequality = list_nth(inequalities, n);
		const Comparand *comparand = &inequality->comparands[side];
		Expr *expr = strip_relabel(comparand->expr);
		WordMaker *maker = &self->makers[n];

		*maker = (WordMaker){inequality, comparand, inequality->lesser == side};
		if (IsA(expr, Var))
			maker->column = ((Var *) expr)->varattno - 1 - first_column;
		else
		{
			maker->evaluator =
				evaluator_create(node, &self->source, first_column);
			evaluator_add(maker->evaluator, expr, RESULT_DATUMS, NO_GUARD);
		}
		if (!OidIsValid(comparand->ordering))
			continue;
		order_key_init(&maker->order,
					   &(OrderSpec){.ordering = comparand->ordering,
									.collation = inequality->collation},
					   true);
		maker->is_exact = maker->order.class == ORDER_INTEGER ||
						  maker->order.class == ORDER_FLOAT;
		if (comparand->part != PART_WHOLE)
			maker->range_type = lookup_type_cache(
				getBaseType(exprType((Node *) expr)), TYPECACHE_RANGE_INFO);
	}
	return self;
}

/* The number of inequalities. */
int
comparands_count(const Comparands *comparands)
{
	return comparands->count;
}

/* Has any row got a word that says nothing of its value? */
bool
comparands_have_doubts(const Comparands *comparands)
{
	return comparands->has_doubted;
}

/* A word that rules out no pair, or as many as a word can. */
static inline uint64
extreme_word(const WordMaker *maker, bool passes)
{
	return passes == maker->is_lesser ? 0 : PG_UINT64_MAX;
}

/* The family, and then as much of the first or last address as fits. */
static uint64
network_word(Datum value, ComparedPart part)
{
	const inet *network = DatumGetInetPP(value);
	uint64 host_bits =
		ip_bits(network) < 64 ? PG_UINT64_MAX >> ip_bits(network) : 0;
	uint64 address = 0;

	memcpy(&address, ip_addr(network),
		   Min(ip_addrsize(network), (int) sizeof(address)));
	address = pg_ntoh64(address);
	address = part == PART_START ? address & ~host_bits : address | host_bits;
	return (uint64) (ip_family(network) != PGSQL_AF_INET) << 63 | address >> 1;
}

static void
make_range_words(const WordMaker *maker, const Vector *ranges, int count,
				 uint64 *words)
{
	const bool is_end = maker->comparand->part == PART_END;
	bool is_empty[BATCH_ROWS];
	bool is_excluded[BATCH_ROWS];
	Vector bounds;

	for (int i = 0; i < count; i++)
	{
		RangeBound both[2] = {0};

		is_empty[i] = true;
		if (!ranges->isnull[i])
			range_deserialize(maker->range_type,
							  DatumGetRangeTypeP(ranges->values[i]), &both[0],
							  &both[1], &is_empty[i]);
		bounds.values[i] = both[is_end].val;
		bounds.isnull[i] = is_empty[i] || both[is_end].infinite;
		is_excluded[i] = is_end && !both[is_end].inclusive && maker->is_exact;
	}
	order_words(&maker->order, 0, &bounds, count, words);
	for (int i = 0; i < count; i++)
	{
		if (is_empty[i])
			words[i] = extreme_word(maker, maker->comparand->empty_passes);
		else if (bounds.isnull[i])
			words[i] = is_end ? PG_UINT64_MAX : 0;
		else
			words[i] -= is_excluded[i] && words[i] > 0;
	}
}

/* Words by which the lesser side's is at most the greater side's. */
static void
make_words(const WordMaker *maker, const Vector *values, int count,
		   uint64 *words)
{
	const Comparand *comparand = maker->comparand;

	if (comparand->part == PART_WHOLE)
		order_words(&maker->order, 0, values, count, words);
	else if (maker->range_type != NULL)
		make_range_words(maker, values, count, words);
	else
		for (int i = 0; i < count; i++)
			words[i] = values->isnull[i]
						   ? 0
						   : network_word(values->values[i], comparand->part);

	if (maker->inequality->is_strict && maker->is_exact && !maker->is_lesser)
		for (int i = 0; i < count; i++)
			words[i] -= words[i] > 0;
	for (int i = 0; i < count && values->has_nulls; i++)
		if (values->isnull[i])
			words[i] = extreme_word(maker, comparand->null_passes);
}

/* Make the words of some rows from "first" on, and return of how many. */
static int
read_stretch(Comparands *self, const WordMaker *maker, int first, int count,
			 uint64 *words)
{
	const Vector *values;
	MemoryContext caller;
	Vector column;

	if (maker->evaluator == NULL)
	{
		source_read(self->input, maker->column, all_rows, count, &column);
		values = &column;
	}
	else if ((count = evaluator_run_ahead(maker->evaluator, all_rows + first,
										  count)) > 0)
		values = evaluator_vector(maker->evaluator, 0);
	else
	{
		self->doubted[self->ndoubted++] = first;
		self->has_doubted = true;
		return 1;
	}
	caller = MemoryContextSwitchTo(self->scratch);
	make_words(maker, values, count, words + first);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(self->scratch);
	return count;
}

/*
 * Make the words of the source's current batch, which has "count" rows.
 * Returns false if any of them is in doubt.
 */
bool
comparands_read(Comparands *comparands, Source *source, int count,
				ComparandWords words)
{
	comparands->input = source;
	comparands->ndoubted = 0;
	for (int n = 0; n < comparands->count; n++)
		for (int done = 0; done < count;)
			done += read_stretch(comparands, &comparands->makers[n], done,
								 count - done, words[n]);

	for (int n = 0; n < comparands->count; n++)
	{
		const WordMaker *maker = &comparands->makers[n];

		/* Core may meet the error before it tests the other inequality. */
		for (int d = 0; d < comparands->ndoubted; d++)
			words[n][comparands->doubted[d]] = extreme_word(maker, true);
		if (maker->inequality->lesser == STREAM)
			for (int i = 0; i < count; i++)
				words[n][i] = ~words[n][i];
	}
	return comparands->ndoubted == 0;
}
