/*
 * tracked_statements.c
 *	  The shared table behind pg_stat_hashrel_statements.
 *
 * It is a pinned segment of dynamic shared memory, which is made when it is
 * first needed.  A statement has a few places to choose from, and if all are
 * taken it displaces the statement that has taken the least time.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_authid.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/lwlock.h"
#include "storage/spin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "base/activation.h"
#include "inspect/tracked_statements.h"
#include "pg/node_traits.h"
#include "pg/spare_memory.h"

#define NUM_BUCKETS 1024
#define BUCKET_PLACES 8

/*
 * With so many calls on each side we can tell, if the means are this many
 * standard errors apart, or if a difference of NEGLIGIBLE_SHARE would be.
 */
#define MIN_CALLS 10
#define STANDARD_ERRORS 3
#define NEGLIGIBLE_SHARE 0.1

SQL_FUNCTION(hashrel_stat_statements);
SQL_FUNCTION(hashrel_stat_statements_reset);

typedef struct Times
{
	double calls;
	double mean;
	double squares; /* of the distances from the mean */
} Times;

typedef struct TrackedStatement
{
	StatementKey key;
	Times without;
	Times with;
	uint32 node_kinds;
} TrackedStatement;

typedef struct Bucket
{
	slock_t mutex;
	TrackedStatement places[BUCKET_PLACES];
} Bucket;

static Bucket *buckets;
static bool lacks_memory;

static dsm_segment *
create_table(dsm_handle *handle)
{
	dsm_segment *segment = try_shared_segment(NUM_BUCKETS * sizeof(Bucket));

	if (segment == NULL)
		return NULL;
	for (int b = 0; b < NUM_BUCKETS; b++)
	{
		Bucket *bucket = (Bucket *) dsm_segment_address(segment) + b;

		*bucket = (Bucket){0};
		SpinLockInit(&bucket->mutex);
	}
	dsm_pin_segment(segment);
	*handle = dsm_segment_handle(segment);
	return segment;
}

/* Set "buckets", if the table exists or we may and can make it. */
static void
attach_to_table(bool may_create)
{
	dsm_segment *segment = NULL;
	dsm_handle *handle;
	bool found = false;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	handle =
		try_shared_struct("hashrel 0.3 statements", sizeof(dsm_handle), &found);
	if (handle != NULL && !found)
		*handle = DSM_HANDLE_INVALID;
	if (handle != NULL && *handle != DSM_HANDLE_INVALID)
		dsm_pin_mapping(segment = dsm_attach(*handle));
	else if (handle != NULL && may_create)
		segment = create_table(handle);
	LWLockRelease(AddinShmemInitLock);
	buckets = segment != NULL ? dsm_segment_address(segment) : NULL;
}

static double
total_time(const TrackedStatement *statement)
{
	return statement->with.calls * statement->with.mean +
		   statement->without.calls * statement->without.mean;
}

static TrackedStatement *
find_place(Bucket *bucket, StatementKey key)
{
	TrackedStatement *least = bucket->places;

	for (TrackedStatement *place = bucket->places;
		 place < bucket->places + BUCKET_PLACES; place++)
	{
		if (place->key.id == key.id && place->key.database == key.database &&
			place->key.role == key.role &&
			place->key.is_top_level == key.is_top_level)
			return place;
		if (total_time(place) < total_time(least))
			least = place;
	}
	*least = (TrackedStatement){key};
	return least;
}

/*
 * A statement must not fail for want of the table, so that is only a warning.
 */
void
tracked_statements_add(const TrackedCall *call)
{
	const StatementKey key = call->key;
	TrackedStatement *statement;
	Bucket *bucket;
	Times *times;
	double distance;

	if (buckets == NULL && !lacks_memory)
	{
		attach_to_table(true);
		if ((lacks_memory = buckets == NULL))
			ereport(
				WARNING,
				(errcode(ERRCODE_OUT_OF_MEMORY),
				 errmsg("could not get shared memory for hashrel.track"),
				 errdetail("This connection's statements are not tracked."),
				 errhint(
					 "Enlarge /dev/shm and reconnect, or turn hashrel.track off.")));
	}
	if (buckets == NULL)
		return;
	bucket = &buckets[((uint64) key.id +
					   murmurhash32(key.database + murmurhash32(key.role))) %
					  NUM_BUCKETS];
	SpinLockAcquire(&bucket->mutex);
	statement = find_place(bucket, key);
	statement->node_kinds |= call->node_kinds;
	times = call->with_hashrel ? &statement->with : &statement->without;
	distance = call->milliseconds - times->mean;
	times->mean += distance / ++times->calls;
	times->squares += distance * (call->milliseconds - times->mean);
	SpinLockRelease(&bucket->mutex);
}

static double
variance_of_mean(Times times)
{
	return times.squares / (times.calls - 1) / times.calls;
}

static bool
has_enough_calls(Times with, Times without)
{
	return Min(with.calls, without.calls) >= MIN_CALLS &&
		   STANDARD_ERRORS *
				   sqrt(variance_of_mean(with) + variance_of_mean(without)) <=
			   Max(fabs(with.mean - without.mean),
				   NEGLIGIBLE_SHARE * without.mean);
}

static Datum
name_kinds(uint32 kinds)
{
	Datum names[NUM_NODE_KINDS];
	int count = 0;

	for (NodeKind kind = 0; kind < NUM_NODE_KINDS; kind++)
		if (kinds & 1 << kind)
			names[count++] = CStringGetTextDatum(node_kind_name(kind));
	return PointerGetDatum(
		construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT));
}

/*
 * As in pg_stat_statements, anyone may see the figures, but not which query has
 * them.
 */
static void
show_statement(ReturnSetInfo *result, const TrackedStatement *statement)
{
	const StatementKey key = statement->key;
	const Times with = statement->with;
	const Times without = statement->without;
	const bool is_hidden =
		key.role != GetUserId() &&
		!has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
	const NullableDatum columns[] = {
		{ObjectIdGetDatum(key.role)},
		{ObjectIdGetDatum(key.database)},
		{BoolGetDatum(key.is_top_level)},
		{Int64GetDatum(key.id), is_hidden},
		{Int64GetDatum((int64) with.calls)},
		{Int64GetDatum((int64) without.calls)},
		{Float8GetDatum(with.mean), with.calls == 0},
		{Float8GetDatum(without.mean), without.calls == 0},
		{Float8GetDatum(with.mean > 0 ? without.mean / with.mean : 0),
		 with.mean == 0 || without.calls == 0},
		{BoolGetDatum(has_enough_calls(with, without))},
		{name_kinds(statement->node_kinds), is_hidden}};
	Datum values[lengthof(columns)];
	bool nulls[lengthof(columns)];

	for (size_t c = 0; c < lengthof(columns); c++)
	{
		values[c] = columns[c].value;
		nulls[c] = columns[c].isnull;
	}
	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* SQL: a row for each tracked statement, of all databases. */
Datum
hashrel_stat_statements(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	if (buckets == NULL)
		attach_to_table(false);
	for (int b = 0; buckets != NULL && b < NUM_BUCKETS; b++)
	{
		TrackedStatement places[BUCKET_PLACES];

		SpinLockAcquire(&buckets[b].mutex);
		memcpy(places, buckets[b].places, sizeof(places));
		SpinLockRelease(&buckets[b].mutex);
		for (int p = 0; p < BUCKET_PLACES; p++)
			if (places[p].key.id != 0)
				show_statement((ReturnSetInfo *) fcinfo->resultinfo,
							   &places[p]);
	}
	return (Datum) 0;
}

/* SQL: forget all tracked statements. */
Datum
hashrel_stat_statements_reset(PG_FUNCTION_ARGS)
{
	if (buckets == NULL)
		attach_to_table(false);
	for (int b = 0; buckets != NULL && b < NUM_BUCKETS; b++)
	{
		SpinLockAcquire(&buckets[b].mutex);
		memset(buckets[b].places, 0, sizeof(buckets[b].places));
		SpinLockRelease(&buckets[b].mutex);
	}
	PG_RETURN_VOID();
}
