/*
 * shared_sort.c
 *	  Passing rows between the participants of a parallel sort.
 *
 * With SHARE_RUNS each sorts its part of the input.  The first to start, which
 * is usually the leader, then merges the runs of all.  That spares the rows a
 * Gather Merge's queues, which take longer than the sort.
 *
 * With SHARE_GROUPS the rows go unsorted to buckets, by the hash of a group's
 * keys, and whoever claims a bucket sorts it.
 *
 * Nobody waits here.  The sorter's owner has a barrier for the end of the
 * input.
 */
#include "postgres.h"

#include "access/parallel.h"
#include "miscadmin.h"

#include "sort/sorter_state.h"

#define BUCKETS_PER_PARTICIPANT 8
#define MAX_BUCKETS 256
#define USUAL_BLOCK_BYTES 16384
#define CACHED_BUCKET_BYTES (512 * 1024)

/* Records on their way to buckets are made this many bytes at a time. */
#define STAGING_BYTES 32768

/* The runs that one participant has left for the merge. */
typedef struct HandedRuns
{
	dsa_pointer runs; /* an array of SortedRun */
	int count;
} HandedRuns;

/* An Exchange follows, whose set of files also has those of the runs. */
struct SharedSort
{
	pg_atomic_uint32 nstarted;
	int nparticipants;
	HandedRuns handed[FLEXIBLE_ARRAY_MEMBER];
};

static Size
header_size(int nparticipants)
{
	return MAXALIGN(offsetof(SharedSort, handed) +
					nparticipants * sizeof(HandedRuns));
}

static Exchange *
exchange_of(SharedSort *shared)
{
	return (Exchange *) ((char *) shared + header_size(shared->nparticipants));
}

static Size
buffer_bytes(const SortSpec *spec)
{
	return Min(spec->memory_limit / 2,
			   (Size) MAX_BUCKETS * 4 * USUAL_BLOCK_BYTES);
}

static int
count_buckets(const SortSpec *spec, int nparticipants)
{
	double wanted = Max(spec->expected_bytes / CACHED_BUCKET_BYTES,
						nparticipants * BUCKETS_PER_PARTICIPANT);
	Size possible =
		Max(buffer_bytes(spec) / USUAL_BLOCK_BYTES, BUCKETS_PER_PARTICIPANT);

	if (spec->sharing != SHARE_GROUPS)
		return 1;
	return (int) Min(wanted, (double) Min(possible, MAX_BUCKETS));
}

/* The bytes that shared_sort_init() needs. */
Size
shared_sort_size(const SortSpec *spec, int nparticipants)
{
	return header_size(nparticipants) +
		   exchange_size(count_buckets(spec, nparticipants));
}

/* In the leader, before workers start. */
void
shared_sort_init(SharedSort *shared, const SortSpec *spec, int nparticipants,
				 dsm_segment *segment)
{
	memset(shared, 0, header_size(nparticipants));
	pg_atomic_init_u32(&shared->nstarted, 0);
	shared->nparticipants = nparticipants;
	exchange_init(exchange_of(shared), count_buckets(spec, nparticipants),
				  nparticipants, segment);
}

/* Files are deleted when the last process that may use them detaches. */
void
shared_sort_attach(SharedSort *shared, dsm_segment *segment)
{
	SharedFileSetAttach(&exchange_of(shared)->fileset, segment);
}

/* Prepare for another run.  No other process may be attached. */
void
shared_sort_reset(SharedSort *shared, dsa_area *dsa)
{
	for (int p = 0; p < shared->nparticipants; p++)
	{
		HandedRuns *handed = &shared->handed[p];
		const SortedRun *runs = dsa_get_address(dsa, handed->runs);

		for (int r = 0; r < handed->count; r++)
			if (runs[r].memory.pointer != 0)
				dsa_free(dsa, runs[r].memory.pointer);
		if (handed->count > 0)
		{
			dsa_free(dsa, handed->runs);
			exchange_of(shared)->is_used = true;
		}
		*handed = (HandedRuns){0};
	}
	pg_atomic_write_u32(&shared->nstarted, 0);
	exchange_clear(exchange_of(shared), dsa);
}

/* Find our part in the sort. */
void
sharing_start(Sorter *self)
{
	const SortSpec *spec = self->spec;
	Exchange *exchange = exchange_of(self->shared);
	MemoryContext caller = MemoryContextSwitchTo(self->context);

	if (spec->sharing == SHARE_GROUPS)
	{
		Size buffers = Min(buffer_bytes(spec),
						   (Size) exchange->fanout * 2 * USUAL_BLOCK_BYTES);

		self->buckets = buckets_join(exchange, self->dsa, spec->disk_bytes);
		buckets_allow_memory(self->buckets,
							 spec->memory_limit / 2 - buffers / 2);
		self->writer =
			bucket_writer_begin(&(BucketSpec){.buckets = self->buckets,
											  .hash_mask = PG_UINT64_MAX,
											  .buffer_bytes = buffers,
											  .arena = spec->arena});
	}
	else if (pg_atomic_fetch_add_u32(&self->shared->nstarted, 1) > 0)
	{
		self->hands_over = true;
		self->run_arena.dsa = self->dsa;
		self->run_memory =
			shared_memory_allowance() / self->shared->nparticipants;
	}
	MemoryContextSwitchTo(caller);
}

static char *
name_file(int participant)
{
	return psprintf("runs%d", participant);
}

/* The file for our runs, if we hand them over. */
BufFile *
sharing_create_file(const Sorter *self)
{
	return BufFileCreateFileSet(&exchange_of(self->shared)->fileset.fs,
								name_file(ParallelWorkerNumber + 1));
}

/* A key that only its type's own functions can hash is left out. */
static void
hash_groups(Sorter *self, uint64 *hashes)
{
	const int count = self->maker->count;

	memset(hashes, 0, count * sizeof(uint64));
	for (int k = 0; k < self->spec->nshared_keys; k++)
	{
		OrderKey *key = &self->order->keys[k];
		const Vector *values =
			record_maker_column(self->maker, key->spec.column);

		if (k == 0 && key->class <= ORDER_FLOAT)
			memcpy(hashes, self->maker->words, count * sizeof(uint64));
		else if (key->equality.class != KEY_OPAQUE)
			for (int i = 0; i < count; i++)
				if (!values->isnull[i])
					hashes[i] = key_absorb(&key->equality, BUILD, hashes[i],
										   values->values[i]);
	}
}

/* Put the rows that the maker has read in their buckets. */
void
sharing_send_rows(Sorter *self)
{
	RecordMaker *maker = self->maker;
	uint64 hashes[BATCH_ROWS];

	hash_groups(self, hashes);
	while (maker->next < maker->count)
	{
		int first = maker->next;
		Size bytes;
		int count = record_maker_fit(maker, STAGING_BYTES, &bytes);
		char *records = palloc_extended(bytes, MCXT_ALLOC_HUGE);
		const char *record = records;

		record_maker_write(maker, count, bytes, records);
		for (int i = first; i < first + count; record += maker->sizes[i++])
			bucket_writer_put(self->writer, bucket_of(self->writer, hashes[i]),
							  record, maker->sizes[i]);
		pfree(records);
	}
}

static void
hand_over_runs(Sorter *self)
{
	HandedRuns *handed = &self->shared->handed[ParallelWorkerNumber + 1];
	SortedRun *runs;
	ListCell *cell;

	fill_make_run(self);
	if (self->runs == NIL)
		return;
	handed->runs = shared_memory_alloc(self->dsa, list_length(self->runs) *
													  sizeof(SortedRun));
	runs = dsa_get_address(self->dsa, handed->runs);
	foreach(cell, self->runs)
	{
		OpenRun *open = lfirst(cell);

		runs[handed->count++] = open->run;
		open->is_borrowed = true;
	}

	/* The memory is the merge's now, and closing the file lets that open it. */
	if (self->file == NULL)
		arena_charge(self->spec->arena, &(Size){self->run_bytes}, 0);
	sorter_clear(self);
}

/* Let the others have our rows. */
void
sharing_end_input(Sorter *self)
{
	if (self->writer != NULL)
	{
		bucket_writer_end(self->writer);
		self->writer = NULL;
		buckets_stop_writing(self->buckets);
		arena_charge(self->spec->arena, &self->shared_bytes,
					 buckets_memory_used(self->buckets));
		fill_start(self);
	}
	else if (self->hands_over)
		hand_over_runs(self);
	else if (self->runs != NIL)
		fill_make_run(self);
}

static bool
receive_bucket(Sorter *self)
{
	Chain *chains = exchange_chains(exchange_of(self->shared), 0);
	BlockReader reader;
	int bucket;
	int count;

	do
		bucket = buckets_claim(self->buckets);
	while (bucket >= 0 && chains[bucket].nrows == 0);
	if (bucket < 0)
		return false;

	reader = block_reader(self->buckets, &chains[bucket]);
	while ((count = block_reader_next(&reader)) > 0)
		fill_add_records(self, (RecordSpan){reader.block, count});
	return true;
}

static void
receive_runs(Sorter *self, int participant)
{
	const HandedRuns *handed = &self->shared->handed[participant];
	const SortedRun *runs = dsa_get_address(self->dsa, handed->runs);
	RunFile *file = NULL;

	if (runs[0].memory.pointer == 0)
		file = run_file_wrap(
			BufFileOpenFileSet(&exchange_of(self->shared)->fileset.fs,
							   name_file(participant), O_RDONLY, false));
	for (int r = 0; r < handed->count; r++)
	{
		OpenRun *open =
			file != NULL ? run_begin(file) : palloc0(sizeof(OpenRun));

		open->run = runs[r];
		open->arena = &self->others_arena;
		open->is_borrowed = true;
		self->runs = lappend(self->runs, open);
	}
	run_file_release(file);
}

/* Take in more rows to return, or return false if none are left for us. */
bool
sharing_receive(Sorter *self)
{
	SharedSort *shared = self->shared;
	bool found = false;

	if (self->buckets != NULL)
		return receive_bucket(self);

	self->others_arena.dsa = self->dsa;
	for (int p = 0; p < shared->nparticipants && !self->hands_over; p++)
		if (shared->handed[p].count > 0)
		{
			/* Our own runs must all be made first, and may have to be moved. */
			if (!found)
				fill_make_run(self);
			found = true;
			receive_runs(self, p);
		}
	self->shared = NULL;
	return found;
}

/* This leaves shared memory alone, and works even if that is already gone. */
void
sharing_end(Sorter *self)
{
	/* Only an error ends the input early, and then nothing is discarded. */
	Assert(self->writer == NULL);
	if (self->buckets != NULL)
		buckets_close(self->buckets);
	arena_charge(self->spec->arena, &self->shared_bytes, 0);
	self->buckets = NULL;
	self->shared = NULL;
	self->hands_over = false;
}
