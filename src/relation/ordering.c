/*
 * ordering.c
 *	  Ordering the rows of each key, so that inequalities can be searched.
 *
 * A candidate's two words must be no greater than the stream row's.  The rows
 * are sorted by their first words, so those that pass lie at the start of their
 * key.  If the second words then descend, as they do for points or for periods
 * that do not contain each other, the rows that pass both lie together.
 * Otherwise a tree of the least second words leads from one such row to the
 * next.  Either way a search takes logarithmic time for each row that it finds.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "relation/builder.h"
#include "sort/order.h"

/* With fewer rows to a key, testing them all is as quick as a search. */
#define MIN_ROWS_PER_KEY 4

/* Stored rows as a source, whose batch is set by hand. */
typedef struct FetchedRows
{
	Source source;
	const RelationView *view;
	const char *fields[BATCH_ROWS];
} FetchedRows;

static void
read_fetched(Source *source, int column, const RowIndex *rows, int count,
			 Vector *result)
{
	const FetchedRows *self = (FetchedRows *) source;

	records_read(self->view->spec->layout, column, self->fields, rows, count,
				 self->view->relation.has_nulls, result);
}

static const SourceOps fetched_ops = {.read = read_fetched};

/* While rows are sorted, an entry's pointer is to the row's second word. */
static void
read_words(const RelationView *view, SortEntry *entries, uint64 *seconds)
{
	FetchedRows rows = {{&fetched_ops}, view};
	const bool has_second = comparands_count(view->spec->comparands) > 1;
	uint32 numbers[BATCH_ROWS];
	ComparandWords words;

	for (uint32 first = 0; first < view->relation.nrows; first += BATCH_ROWS)
	{
		int count = (int) Min(view->relation.nrows - first, BATCH_ROWS);

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < count; i++)
			numbers[i] = first + i;
		relation_fetch(view, numbers, count, rows.fields);
		comparands_read(view->spec->comparands, &rows.source, count, words);
		for (int i = 0; i < count; i++)
		{
			seconds[first + i] = has_second ? words[1][i] : 0;
			entries[first + i] =
				(SortEntry){words[0][i], (const char *) &seconds[first + i]};
		}
	}
}

/* Returns whether the second words of each key descend. */
static bool
sort_keys(const RelationView *view, SortEntry *entries, SortEntry *spare)
{
	const HashedRelation *relation = &view->relation;
	const uint32 nkeys =
		relation->kind == RELATION_DENSE ? relation->nkeys : relation->nslots;
	bool descend = true;

	for (uint32 key = 0, first = 0; key < nkeys; key++)
	{
		uint32 end = load_uint32(view->starts + (key + 1) * view->start_stride);

		CHECK_FOR_INTERRUPTS();
		entries_sort_by_word(entries + first, spare, end - first);
		for (uint32 row = first + 1; row < end && descend; row++)
			descend = load_word(entries[row].fields) <=
					  load_word(entries[row - 1].fields);
		first = end;
	}
	return descend;
}

static Size
words_above(Size count)
{
	return (count + TREE_FANOUT - 1) / TREE_FANOUT;
}

static void
plant_tree(HashedRelation *relation, const Arena *arena, const uint64 *below)
{
	Size nwords = 0;
	uint64 *level;

	for (Size count = relation->nrows; count > 1; count = words_above(count))
		nwords += words_above(count);
	relation->tree = arena_alloc(arena, nwords * sizeof(uint64));
	level = memset(arena_address(arena, relation->tree.pointer), 0xff,
				   nwords * sizeof(uint64));
	for (Size count = relation->nrows; count > 1; count = words_above(count))
	{
		CHECK_FOR_INTERRUPTS();
		for (Size i = 0; i < count; i++)
			level[i / TREE_FANOUT] = Min(level[i / TREE_FANOUT], below[i]);
		below = level;
		level += words_above(count);
	}
}

/* Order a relation that is sealed otherwise, unless that would not pay. */
void
seal_order(HashedRelation *relation, const RelationSpec *spec,
		   const Arena *arena)
{
	const Size nrows = relation->nrows;
	Allocation sorted;
	Allocation unsorted;
	RelationView *view;
	SortEntry *entries;
	uint64 *seconds;
	uint64 *words;
	uint32 *order;
	bool descend;

	if (spec->comparands == NULL || !relation->grouped ||
		(nrows < (Size) relation->nkeys * MIN_ROWS_PER_KEY &&
		 !spec->orders_always))
		return;
	view = relation_attach(relation, spec, arena);
	relation->words =
		arena_alloc(arena, nrows * Max(MAX_INEQUALITIES * sizeof(uint64),
									   sizeof(SortEntry)));
	sorted = arena_alloc(arena, nrows * sizeof(SortEntry));
	unsorted = arena_alloc(arena, nrows * sizeof(uint64));
	words = arena_address(arena, relation->words.pointer);
	entries = arena_address(arena, sorted.pointer);
	seconds = arena_address(arena, unsorted.pointer);
	read_words(view, entries, seconds);
	descend = sort_keys(view, entries, (SortEntry *) words);
	relation_detach(view);

	for (Size row = 0; row < nrows; row++)
	{
		words[row] = entries[row].word;
		words[nrows + row] = load_word(entries[row].fields);
		entries[row].word = (const uint64 *) entries[row].fields - seconds;
	}
	arena_free(arena, &unsorted);
	relation->order = arena_alloc(arena, nrows * sizeof(uint32));
	order = arena_address(arena, relation->order.pointer);
	for (Size row = 0; row < nrows; row++)
		order[row] = (uint32) entries[row].word;
	arena_free(arena, &sorted);
	if (!descend)
		plant_tree(relation, arena, words + nrows);
}

/* Set the view's addresses of all that seal_order() has made. */
void
attach_order(RelationView *view)
{
	const HashedRelation *relation = &view->relation;
	const uint64 *level = arena_address(view->arena, relation->tree.pointer);

	view->order = arena_address(view->arena, relation->order.pointer);
	if (view->order == NULL)
		return;
	view->first_words = arena_address(view->arena, relation->words.pointer);
	view->second_words[0] = view->first_words + relation->nrows;
	for (Size count = relation->nrows; level != NULL && count > 1;
		 count = words_above(count))
	{
		view->second_words[++view->tree_height] = level;
		level += words_above(count);
	}
}

/*
 * The first row in [from, end) whose second word is at most "word", or else
 * "end".
 */
uint32
relation_skip(const RelationView *view, uint32 from, uint32 end, uint64 word)
{
	uint64 place = from;
	int level = 0;

	Assert(view->tree_height > 0);
	while (place << (level * TREE_FANOUT_BITS) < end)
	{
		if (view->second_words[level][place] > word)
			for (place++; place % TREE_FANOUT == 0 && level < view->tree_height;
				 level++)
				place /= TREE_FANOUT;
		else if (level-- > 0)
			place *= TREE_FANOUT;
		else
			return (uint32) place;
	}
	return end;
}

/* The same where the second words descend.  Often only the last row passes. */
static inline uint32
skip_descending(const uint64 *words, uint32 from, uint32 end, uint64 word)
{
	uint32 step = 1;

	for (; step <= end - from && words[end - step] <= word; step *= 2)
		end -= step;
	while ((step /= 2) > 0)
		if (step <= end - from && words[end - step] <= word)
			end -= step;
	return end;
}

/* All binary searches take each step together, so that their loads overlap. */
static void
search_first_words(const uint64 *stored, const uint64 *sought,
				   Candidates *found, int count)
{
	uint32 places[BATCH_ROWS];
	uint32 lengths[BATCH_ROWS];
	uint32 longest = 0;

	for (int i = 0; i < count; i++)
	{
		places[i] = found->first[i];
		lengths[i] = found->end[i] - found->first[i];
		longest = Max(longest, lengths[i]);
	}
	for (; longest > 1; longest -= longest / 2)
		for (int i = 0; i < count; i++)
		{
			uint32 half = lengths[i] / 2;

			places[i] += half & -(uint32) (stored[places[i] + half] <=
										   sought[found->rows[i]]);
			lengths[i] -= half;
		}
	for (int i = 0; i < count; i++)
		found->end[i] =
			places[i] + (stored[places[i]] <= sought[found->rows[i]]);
}

/*
 * Cut "count" candidates of an ordered relation down by the stream's words, and
 * return how many are left.  If the relation has a tree, only the first row of
 * each is known to pass, and relation_skip() leads to the others.
 */
int
relation_narrow(const RelationView *view, ComparandWords words,
				Candidates *found, int count)
{
	const bool has_second = comparands_count(view->spec->comparands) > 1;
	int kept = 0;

	search_first_words(view->first_words, words[0], found, count);
	for (int i = 0; i < count; i++)
	{
		RowIndex row = found->rows[i];
		uint32 first = found->first[i];
		uint32 end = found->end[i];

		if (view->tree_height > 0)
			first = relation_skip(view, first, end, words[1][row]);
		else if (has_second)
			first = skip_descending(view->second_words[0], first, end,
									words[1][row]);
		found->rows[kept] = row;
		found->first[kept] = first;
		found->end[kept] = end;
		kept += first < end;
	}
	return kept;
}
