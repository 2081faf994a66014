/*
 * grouper.c
 *	  Collecting any number of groups within a memory limit.
 *
 * Rows, or groups from elsewhere, are added to a table.  When that is full,
 * one of two things happens.
 *
 * Usually the table is "flushed": its groups go to buckets and it starts
 * afresh.  A group may so be written several times, but rows that
 * come in clusters shrink on the way.  In a parallel query the table is always
 * flushed at the end, to buckets that all participants share.
 *
 * If states cannot be merged, or take more room than their rows, the table is
 * "frozen": it keeps its groups and takes no new ones.  What it turns away goes
 * to buckets as it is, in its order.  So each group still meets its rows one by
 * one, as floats and unknown aggregates require.
 *
 * After the input, the groups in the table are returned, and then each bucket
 * is read into the empty table and returned in its turn.  If a bucket fills the
 * table, that is frozen and the rest goes to smaller buckets.  Each pass thus
 * finishes a tableful of groups, even if all hashes collide.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "agg/grouper_state.h"

/* Shared buckets should be enough to keep everyone busy until the end. */
#define BUCKETS_PER_PARTICIPANT 8

/* Groups are flushed if that writes at most this much more than their rows. */
#define FLUSH_ALLOWANCE 1.5

/* See prepare_next_fill(). */
#define MIN_ROWS_PER_FLUSHED_GROUP 1.3
#define CACHED_TABLE_BYTES ((Size) 384 * 1024)
#define SMALL_FILLS_PER_LARGE 16

/* The layout must be complete by the time the grouper is started. */
Grouper *
grouper_create(const AggSpec *spec, const GroupLayout *layout,
			   Size memory_limit, double expected_groups)
{
	Grouper *self = palloc0(sizeof(Grouper));

	self->spec = spec;
	self->layout = layout;
	self->memory_limit = memory_limit;
	self->expected_groups = expected_groups;
	return self;
}

void
grouper_spill_rows(Grouper *self, RowSpill spill)
{
	Assert(spill.feed->source == &spill.rows->source);
	self->row_spill = spill;
}

/* How many buckets an exchange for this grouper should have. */
int
grouper_exchange_buckets(const Grouper *self, int nparticipants)
{
	if (self->layout->nwords == 0)
		return 1;
	return buckets_needed(self->memory_limit,
						  self->expected_groups * self->layout->size * 2,
						  nparticipants * BUCKETS_PER_PARTICIPANT);
}

/* The table's memory context may overshoot by a block. */
static Size
table_limit(const Grouper *self)
{
	return self->memory_limit - buckets_reserve(self->memory_limit) -
		   Max(self->memory_limit / 16, ALLOCSET_DEFAULT_INITSIZE);
}

/* Wide groups leave room for their copies in an exchange, to stay off disk. */
static Size
input_table_limit(const Grouper *self)
{
	return self->exchange != NULL && self->row_spill.rows != NULL
			   ? table_limit(self) / 2
			   : table_limit(self);
}

/* With an exchange, others may add the rest of the input, and claim buckets. */
void
grouper_start(Grouper *self, Exchange *exchange, dsa_area *dsa)
{
	Assert(exchange == NULL || !self->row_spill.is_required);
	if (self->table == NULL)
	{
		EState *estate = self->spec->node->state;
		MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

		self->context = CurrentMemoryContext;
		self->scratch = AllocSetContextCreate(self->context, "hashrel grouping",
											  ALLOCSET_DEFAULT_SIZES);
		self->table = table_create(self->layout, estate, table_limit(self));
		self->keys = key_batch_create(self->layout);
		self->batch = group_batch_create(self->layout);
		MemoryContextSwitchTo(caller);
	}
	Assert(self->table->ngroups == 0 && self->overflow == NULL &&
		   self->waiting == NIL);
	self->exchange = exchange;
	self->table->memory_limit = input_table_limit(self);
	origin_map_start(&self->origin_map, self->layout,
					 buckets_reserve(self->memory_limit));
	self->dsa = dsa;
	self->depth = 0;
	self->rows_in_table = 0;
	self->small_fills_left = 0;
	self->frozen = self->has_flushed = self->used_buckets = false;
	self->next_group = 0;
}

/* Our share of the node's peak is the most that we have ever held. */
static void
note_memory(Grouper *self)
{
	Size bytes = table_bytes(self->table) + self->origin_map.bytes;
	ListCell *cell;

	if (self->overflow != NULL)
		bytes += buckets_bytes(self->overflow);
	foreach(cell, self->waiting)
		bytes += buckets_bytes(lfirst(cell));
	if (bytes <= self->peak_bytes)
		return;
	self->spec->stats->peak_bytes += (int64) (bytes - self->peak_bytes);
	self->peak_bytes = bytes;
}

static void
open_overflow(Grouper *self)
{

	MemoryContext caller;

	if (self->overflow != NULL)
		return;
	caller = MemoryContextSwitchTo(self->context);
	origin_map_stop(&self->origin_map);
	self->used_buckets = true;
	if (self->exchange != NULL && self->depth == 0)
		self->overflow = buckets_join(self->exchange, self->dsa,
									  self->memory_limit, self->spec->stats);
	else
	{
		/* The input has already outrun one estimate, so expect the worst. */
		double bytes =
			self->depth == 0 ? (double) MaxAllocSize : self->bucket_bytes;

		self->overflow =
			buckets_create(buckets_needed(self->memory_limit, bytes, 1),
						   self->depth, self->memory_limit, self->spec->stats);
	}
	MemoryContextSwitchTo(caller);
}

/* Make groups of our table fit to be merged, in the current context. */
void
grouper_seal(Grouper *self, GroupBatch *groups)
{
	Targets targets = {groups->groups, groups->count, self->table->values};
	ListCell *cell;

	foreach(cell, self->layout->accumulators)
	{
		Accumulator *accumulator = lfirst(cell);

		if (accumulator->ops->seal != NULL)
			accumulator->ops->seal(accumulator, &targets);
	}
}

/* Write the table's groups to buckets.  The caller must then empty it. */
static void
flush_table(Grouper *self)
{
	GroupBatch *batch = self->batch;
	uint64 hashes[BATCH_ROWS];

	Assert(self->depth == 0 && CurrentMemoryContext == self->scratch);
	open_overflow(self);
	self->has_flushed = true;
	self->frozen = false;
	for (uint32 first = 0; first < self->table->ngroups; first += batch->count)
	{
		CHECK_FOR_INTERRUPTS();
		table_list_groups(self->table, first, batch);
		grouper_seal(self, batch);
		hash_groups(self->layout, batch->groups, batch->count, hashes);
		buckets_add(self->overflow, CONTENTS_GROUPS, self->layout,
					batch->groups, hashes, batch->count);
		MemoryContextReset(self->scratch);
	}
	note_memory(self);
}

/*
 * If hardly any rows met in the table, a smaller one does as well and stays in
 * the processor's cache.  The input may change, so a large one is tried again.
 */
static void
prepare_next_fill(Grouper *self)
{
	GroupTable *table = self->table;
	Size limit = table->memory_limit;

	if (self->small_fills_left > 0)
		self->small_fills_left--;
	else if (self->rows_in_table < table->ngroups * MIN_ROWS_PER_FLUSHED_GROUP)
		self->small_fills_left =
			SMALL_FILLS_PER_LARGE * (limit / CACHED_TABLE_BYTES);
	table->memory_limit = self->small_fills_left > 0
							  ? Min(CACHED_TABLE_BYTES, limit)
							  : input_table_limit(self);
	self->rows_in_table = 0;
	if (table->memory_limit < limit)
		table_release(table);
	else
		table_clear(table);
}

/* Can a frozen table set aside what comes from "feed"?  NULL stands for groups.
 */
static bool
can_turn_away(const Grouper *self, const Feed *feed)
{
	return self->depth > 0 || (feed != NULL && feed == self->row_spill.input);
}

static bool
should_freeze(const Grouper *self)
{
	const RowSpill *spill = &self->row_spill;

	return self->depth > 0 || spill->is_required ||
		   (double) table_used_bytes(self->table) >
			   self->rows_in_table * spill->row_bytes * FLUSH_ALLOWANCE;
}

/*
 * Returns how many of "wanted" rows of a feed may be looked up next: at least
 * one.  Without a feed they are groups.
 */
int
grouper_make_room(Grouper *self, const Feed *feed, int wanted)
{
	int room;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(self->scratch);
	if (!self->frozen && (room = table_make_room(self->table, wanted)) > 0)
	{
		self->rows_in_table += room;
		return room;
	}
	if (can_turn_away(self, feed) && (self->frozen || should_freeze(self)))
	{
		open_overflow(self);
		self->frozen = true;
		return wanted;
	}

	Assert(!self->row_spill.is_required);
	flush_table(self);
	prepare_next_fill(self);
	room = table_make_room(self->table, wanted);
	Assert(room > 0);
	self->rows_in_table = room;
	return room;
}

/* What goes to an exchange stays in memory, if the table has left room. */
static void
flush_to_exchange(Grouper *self)
{
	Size table = table_bytes(self->table);
	Size reserve = buckets_reserve(self->memory_limit);
	Size needed =
		table + (self->overflow != NULL ? reserve : Min(table, reserve));
	Size spare = self->memory_limit - Min(needed, self->memory_limit);

	open_overflow(self);
	buckets_allow_memory(self->overflow, Min(spare, self->memory_limit / 2));
	flush_table(self);
}

static void
close_overflow(Grouper *self)
{
	MemoryContext caller;

	note_memory(self);
	if (self->overflow == NULL)
		return;
	caller = MemoryContextSwitchTo(self->context);
	buckets_stop_writing(self->overflow);
	self->waiting = lappend(self->waiting, self->overflow);
	self->overflow = NULL;
	MemoryContextSwitchTo(caller);
}

/*
 * With an exchange, everyone who added input must have done this before anyone
 * calls grouper_next().  Whoever comes too late to add any must still call it.
 */
void
grouper_end_input(Grouper *self)
{
	MemoryContext caller = MemoryContextSwitchTo(self->scratch);

	if (self->exchange != NULL)
		flush_to_exchange(self);
	else if (self->has_flushed)
		flush_table(self);
	MemoryContextSwitchTo(caller);

	close_overflow(self);
	if (self->waiting != NIL && !self->frozen)
	{
		table_release(self->table);
		self->table->memory_limit =
			table_limit(self) -
			Min(buckets_bytes(linitial(self->waiting)), self->memory_limit / 2);
	}
}

/* Fill the table from the next bucket, or return false if there is none. */
static bool
read_next_bucket(Grouper *self)
{
	const RowSpill *spill = &self->row_spill;
	GroupBatch *batch;
	Buckets *buckets;
	int64 bytes;

	while (self->waiting != NIL && !buckets_claim(llast(self->waiting), &bytes))
	{
		buckets_free(llast(self->waiting));
		self->waiting = list_delete_last(self->waiting);
	}
	if (self->waiting == NIL)
		return false;

	buckets = llast(self->waiting);
	table_clear(self->table);
	self->depth = buckets_depth(buckets) + 1;
	self->bucket_bytes = (double) bytes;
	self->frozen = false;
	self->next_group = 0;
	while ((batch = buckets_read(buckets, self->batch, spill->rows)) != NULL)
	{
		if (batch == spill->rows)
			grouper_add_rows(self, spill->feed, all_rows, batch->count);
		else
			grouper_add_groups(self, batch);
	}
	close_overflow(self);
	return true;
}

/* Returns some finished groups, or NULL.  They last until the next call. */
GroupBatch *
grouper_next(Grouper *self)
{
	CHECK_FOR_INTERRUPTS();
	Assert(self->overflow == NULL);
	if (self->next_group == self->table->ngroups && !read_next_bucket(self))
		return NULL;
	table_list_groups(self->table, self->next_group, self->batch);
	self->next_group += self->batch->count;
	Assert(self->batch->count > 0);
	return self->batch;
}

/* Where the returned groups keep what they refer to. */
ExprContext *
grouper_memory(const Grouper *self)
{
	return self->table->values;
}

/* Return the same groups once more, if they are all still in the table. */
bool
grouper_rewind(Grouper *self)
{
	self->next_group = 0;
	return !self->used_buckets;
}

/* Give up memory and files.  An exchange is left as it is. */
void
grouper_discard(Grouper *self)
{
	ListCell *cell;

	if (self->table == NULL)
		return;
	if (self->overflow != NULL)
		buckets_free(self->overflow);
	foreach(cell, self->waiting)
		buckets_free(lfirst(cell));
	list_free(self->waiting);
	self->overflow = NULL;
	self->waiting = NIL;
	self->next_group = 0;
	origin_map_stop(&self->origin_map);
	table_release(self->table);
	MemoryContextReset(self->scratch);
}
