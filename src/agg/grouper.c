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
#include "agg/packing.h"
#include "compat.h"

/* Shared buckets should be enough to keep everyone busy until the end. */
#define BUCKETS_PER_PARTICIPANT 8

#define MIN_BUCKETS 4
#define MAX_BUCKETS 256
#define USUAL_BLOCK_BYTES 16384
#define MAX_BUFFER_BYTES ((Size) MAX_BUCKETS * 65536)

/* We aim for buckets whose table stays in the processor's cache. */
#define CACHED_BUCKET_BYTES (512 * 1024)

/* So wide a group is likely a pivot's, of whose states most have no rows. */
#define MIN_SQUEEZED_GROUP_BYTES 256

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

/* Allow input rows to be set aside where they are smaller than their groups. */
void
grouper_spill_rows(Grouper *self, RowSpill spill)
{
	Assert(spill.feed->source == &spill.rows->source);
	self->row_spill = spill;
}

/* The part of our memory that is kept free in case groups must be spilled. */
static Size
buffer_bytes(const Grouper *self)
{
	return Min(self->memory_limit / 4, MAX_BUFFER_BYTES);
}

static int
buckets_needed(const Grouper *self, double data_bytes, int at_least)
{
	double wanted =
		data_bytes / (double) Min(self->memory_limit / 4, CACHED_BUCKET_BYTES);
	int possible =
		(int) Min(buffer_bytes(self) / USUAL_BLOCK_BYTES, MAX_BUCKETS);

	wanted = Min(Max(wanted, at_least), possible);
	return Max((int) wanted, MIN_BUCKETS);
}

/* How many buckets an exchange for this grouper should have. */
int
grouper_exchange_buckets(const Grouper *self, int nparticipants)
{
	if (self->layout->nwords == 0)
		return 1;
	return buckets_needed(self, self->expected_groups * self->layout->size * 2,
						  nparticipants * BUCKETS_PER_PARTICIPANT);
}

/* The table's memory context may overshoot by a block. */
static Size
table_limit(const Grouper *self)
{
	return self->memory_limit - buffer_bytes(self) -
		   Max(self->memory_limit / 16, ALLOCSET_DEFAULT_INITSIZE);
}

/* Wide groups leave room for their copies in an exchange, to stay off disk. */
static Size
input_table_limit(const Grouper *self)
{
	return self->exchange != NULL && self->row_spill.rows != NULL &&
				   !self->row_spill.is_fallback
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
		self->table = table_create(self->layout, estate, self->spec->arena);
		self->keys = key_batch_create(self->layout);
		self->batch = group_batch_create(self->layout);
		MemoryContextSwitchTo(caller);
	}
	Assert(self->table->ngroups == 0 && self->overflow == NULL &&
		   self->waiting == NIL);
	self->exchange = exchange;
	self->table->memory_limit = input_table_limit(self);
	origin_map_start(&self->origin_map, self->table, buffer_bytes(self));
	self->dsa = dsa;
	self->depth = 0;
	self->rows_in_table = 0;
	self->small_fills_left = 0;
	self->frozen = self->has_flushed = self->used_buckets = false;
	self->next_group = 0;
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
									  &self->spec->stats->disk_bytes);
	else
	{
		/* The input has already outrun one estimate, so expect the worst. */
		double bytes =
			self->depth == 0 ? (double) MaxAllocSize : self->bucket_bytes;

		self->overflow =
			buckets_create(buckets_needed(self, bytes, 1), self->depth,
						   &self->spec->stats->disk_bytes);
	}
	MemoryContextSwitchTo(caller);
}

static void
end_writer(Grouper *self)
{
	if (self->writer != NULL)
		bucket_writer_end(self->writer);
	self->writer = NULL;
}

static void
begin_writer(Grouper *self, Contents contents, const GroupLayout *layout,
			 Size bytes)
{
	MemoryContext caller = MemoryContextSwitchTo(self->context);

	end_writer(self);
	self->writer = bucket_writer_begin(
		&(BucketSpec){.buckets = self->overflow,
					  .part = contents,
					  .hash_mask = self->layout->hash_mask,
					  .buffer_bytes = bytes,
					  .arena = self->spec->arena,
					  .squeeze = layout->has_sparse_states ||
								 layout->size >= MIN_SQUEEZED_GROUP_BYTES});
	MemoryContextSwitchTo(caller);
}

/* Add groups, or stored rows, to "overflow".  "hashes" are of their keys. */
void
grouper_spill(Grouper *self, Contents contents, char *const *groups,
			  const uint64 *hashes, int count)
{
	const GroupLayout layout = contents == CONTENTS_GROUPS
								   ? *self->layout
								   : *self->row_spill.rows->layout;
	BucketWriter *writer;

	if (self->writer == NULL || self->writer->to.part != (int) contents)
		begin_writer(self, contents, &layout, buffer_bytes(self));
	writer = self->writer;
	for (int i = 0; i < count; i++)
	{
		int bucket = bucket_of(writer, hashes[i]);
		Size bytes = layout.size + group_data_bytes(&layout, groups[i]);
		bool is_large = bytes > writer->block_bytes;
		char *copy = unlikely(is_large)
						 ? palloc_extended(bytes, MCXT_ALLOC_HUGE)
						 : bucket_writer_claim(writer, bucket, bytes);

		copy_group(&layout, groups[i], copy);
		if (bytes > (Size) layout.size)
			group_pack_data(&layout, copy);

		/* The processor cannot foresee so many streams of writes. */
		prefetch(copy + bytes + PG_CACHE_LINE_SIZE / 2);
		if (unlikely(is_large))
		{
			bucket_writer_add_large(writer, bucket, copy, bytes);
			pfree(copy);
		}
	}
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
		grouper_spill(self, CONTENTS_GROUPS, batch->groups, hashes,
					  batch->count);
		MemoryContextReset(self->scratch);
	}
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

/* Can a frozen table set aside the rows of "feed", or groups if it is NULL? */
static bool
can_turn_away(const Grouper *self, const Feed *feed)
{
	return self->depth > 0 || (feed != NULL && feed == self->row_spill.input);
}

static bool
should_freeze(const Grouper *self)
{
	const RowSpill *spill = &self->row_spill;
	double row_bytes =
		spill->row_bytes + (spill->is_fallback ? self->layout->size : 0);

	return self->depth > 0 || spill->is_required ||
		   (double) table_used_bytes(self->table) >
			   self->rows_in_table * row_bytes * FLUSH_ALLOWANCE;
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
	/* Most exchanges carry only a few groups, which need no large buffers. */
	Size buffers = Min(table_used_bytes(self->table) + USUAL_BLOCK_BYTES,
					   buffer_bytes(self));
	Size needed = table_bytes(self->table) + buffers;
	Size spare = self->memory_limit - Min(needed, self->memory_limit);

	open_overflow(self);
	begin_writer(self, CONTENTS_GROUPS, self->layout, buffers);
	buckets_allow_memory(self->overflow, Min(spare, self->memory_limit / 2));
	flush_table(self);
}

static void
close_overflow(Grouper *self)
{
	MemoryContext caller;

	/* This also charges what the last rows have added. */
	(void) table_bytes(self->table);
	if (self->overflow == NULL)
		return;
	caller = MemoryContextSwitchTo(self->context);
	end_writer(self);
	buckets_stop_writing(self->overflow);
	arena_charge(self->spec->arena, &self->shared_bytes,
				 self->shared_bytes + buckets_memory_used(self->overflow));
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
		self->table->memory_limit = table_limit(self) - self->shared_bytes;
	}
}

/* Add one part of a claimed bucket to the table. */
static void
read_chain(Grouper *self, Buckets *buckets, Chain *chain, Contents contents)
{
	GroupBatch *batch =
		contents == CONTENTS_GROUPS ? self->batch : self->row_spill.rows;
	BlockReader reader = block_reader(buckets, chain);

	for (int left; (left = block_reader_next(&reader)) > 0;)
		for (char *packed = reader.block; left > 0; left -= batch->count)
		{
			batch->count = Min(left, BATCH_ROWS);
			for (int i = 0; i < batch->count; i++)
			{
				batch->groups[i] = packed;
				packed = group_unpack(batch->layout, packed);
			}
			if (contents == CONTENTS_GROUPS)
				grouper_add_groups(self, batch);
			else
				grouper_add_rows(self, self->row_spill.feed, all_rows,
								 batch->count);
		}
}

/* Fill the table from the next bucket, or return false if there is none. */
static bool
read_next_bucket(Grouper *self)
{
	while (self->waiting != NIL)
	{
		Buckets *buckets = llast(self->waiting);
		Exchange *exchange = buckets_exchange(buckets);
		int bucket = buckets_claim(buckets);
		Chain *groups;
		Chain *rows;

		if (bucket < 0)
		{
			buckets_close(buckets);
			self->waiting = list_delete_last(self->waiting);
			continue;
		}
		groups = &exchange_chains(exchange, CONTENTS_GROUPS)[bucket];
		rows = &exchange_chains(exchange, CONTENTS_ROWS)[bucket];
		if (groups->nrows + rows->nrows == 0)
			continue;

		table_clear(self->table);
		self->depth = exchange->depth + 1;
		self->bucket_bytes = (double) (groups->bytes + rows->bytes);
		self->frozen = false;
		self->next_group = 0;
		self->spec->stats->spilled_buckets +=
			groups->newest.count + rows->newest.count > 0;
		read_chain(self, buckets, groups, CONTENTS_GROUPS);
		read_chain(self, buckets, rows, CONTENTS_ROWS);
		close_overflow(self);
		return true;
	}
	return false;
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
	/* Only an error ends the input early, and then nothing is discarded. */
	Assert(self->overflow == NULL);
	arena_charge(self->spec->arena, &self->shared_bytes, 0);
	foreach(cell, self->waiting)
		buckets_close(lfirst(cell));
	list_free(self->waiting);
	self->waiting = NIL;
	self->next_group = 0;
	origin_map_stop(&self->origin_map);
	table_release(self->table);
	MemoryContextReset(self->scratch);
}
