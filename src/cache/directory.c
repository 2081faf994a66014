/*
 * directory.c
 *	  Which tables have been read, and which of their ranges are cached.
 *
 * All of it is under the area's one lock, which a scan takes about once for
 * each range.  Nothing can fail while it is changed, so an error leaves the
 * cache whole.  A range that is removed while scans have it pinned is freed by
 * the last of them.
 *
 * A scan may evict only what nobody has used since the last full scan of its
 * table began.  So a table that does not fit keeps the part that does.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "storage/ipc.h"

#include "cache/directory.h"

#define UNITS_PER_BUCKET 32
#define MIN_BUCKETS 256

/* A table may have any of so many neighbouring places. */
#define TABLE_WAYS 4

#define SEEN_COLUMNS 256

/* In nanoseconds. */
#define MAX_FUND 1e8

typedef struct SeenTable
{
	TableKey key;
	uint64 last_scan; /* when the last one that was finished began */
	uint64 columns[SEEN_COLUMNS / 64]; /* that have been read in full; further
										  ones wrap around */
	PageCounts reads;
} SeenTable;

typedef struct Bucket
{
	Unit first_range;
	SeenTable table;
} Bucket;

typedef struct Directory
{
	uint64 clock; /* advances with each scan */
	double fund;  /* see scan/fill_budget.c */
	uint32 nbuckets;
	uint32 hand; /* the bucket in which eviction goes on */
	Bucket buckets[FLEXIBLE_ARRAY_MEMBER];
} Directory;

typedef struct RangeKey
{
	TableKey table;
	uint32 range;
} RangeKey;

struct CachedRange
{
	RangeKey key;
	Unit self;
	Unit next; /* in its bucket */
	int pins;  /* the bucket has one */
	uint64 last_used;
	RangeState state;
	RangePages pages;
	int ncolumns;
	ColumnKey keys[MAX_CACHED_COLUMNS];
	Unit segments[MAX_CACHED_COLUMNS];
};

/* A worker that is killed does not free its executor's memory. */
static dlist_head users = DLIST_STATIC_INIT(users);

static Directory *
lock_directory(CacheArea *area)
{
	const uint32 nbuckets = Max(area->nunits / UNITS_PER_BUCKET, MIN_BUCKETS);
	const Size bytes = offsetof(Directory, buckets) + nbuckets * sizeof(Bucket);

	LWLockAcquire(&area->lock, LW_EXCLUSIVE);
	if (area->directory == 0)
	{
		area->directory = cache_area_allocate(area, bytes);
		memset(unit_address(area, area->directory), 0, bytes);
		((Directory *) unit_address(area, area->directory))->nbuckets =
			nbuckets;
	}
	return unit_address(area, area->directory);
}

/*
 * The table's entry, or else the one that is least missed if it gets that
 * place.
 */
static SeenTable *
place_of_table(Directory *directory, const TableKey *key)
{
	const uint32 hash =
		hash_bytes((const unsigned char *) key, sizeof(TableKey));
	SeenTable *oldest = NULL;

	for (uint32 way = 0; way < TABLE_WAYS; way++)
	{
		SeenTable *table = &directory
								->buckets[(hash % directory->nbuckets + way) %
										  directory->nbuckets]
								.table;

		if (memcmp(&table->key, key, sizeof(TableKey)) == 0)
			return table;
		if (oldest == NULL || table->last_scan < oldest->last_scan)
			oldest = table;
	}
	return oldest;
}

static SeenTable *
find_table(Directory *directory, const TableKey *key)
{
	SeenTable *table = place_of_table(directory, key);

	return memcmp(&table->key, key, sizeof(TableKey)) == 0 ? table : NULL;
}

/* The reference to a range, or else the zero at the end of its bucket. */
static Unit *
find_range(const CacheArea *area, Directory *directory, RangeKey key)
{
	Unit *link =
		&directory
			 ->buckets[hash_bytes((const unsigned char *) &key, sizeof(key)) %
					   directory->nbuckets]
			 .first_range;
	CachedRange *range;

	while ((range = unit_address(area, *link)) != NULL &&
		   memcmp(&range->key, &key, sizeof(key)) != 0)
		link = &range->next;
	return link;
}

static void
unpin(CacheArea *area, CachedRange *range)
{
	if (range == NULL || --range->pins > 0)
		return;
	for (int c = 0; c < range->ncolumns; c++)
		cache_area_free(
			area, range->segments[c],
			((Segment *) unit_address(area, range->segments[c]))->size);
	cache_area_free(area, range->self, sizeof(CachedRange));
}

static void
remove_range(CacheArea *area, Unit *link)
{
	CachedRange *range = unit_address(area, *link);

	*link = range->next;
	unpin(area, range);
}

static void
end_user(void *argument)
{
	cache_leave(argument);
}

static void
end_all_users(int code, Datum argument)
{
	LWLockReleaseAll();
	while (!dlist_is_empty(&users))
		cache_leave(dlist_head_element(CacheUser, link, &users));
}

/*
 * Begin to use the cache for a table, in the current context.  Returns NULL if
 * there is none.
 */
CacheUser *
cache_enter(Relation table)
{
	static bool ends_at_exit;
	CacheArea *area;
	CacheUser *user;

	if (!ends_at_exit)
		before_shmem_exit(end_all_users, 0);
	ends_at_exit = true;
	user = palloc0(sizeof(CacheUser));
	if ((area = user->area = cache_area_acquire()) == NULL)
	{
		pfree(user);
		return NULL;
	}
	dlist_push_head(&users, &user->link);
	user->freed = (MemoryContextCallback){end_user, user};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &user->freed);
	user->table =
		(TableKey){MyDatabaseId, RelationGetRelid(table),
				   table->rd_rel->reltablespace, table->rd_rel->relfilenode};
	user->spares_since = user->began = ++lock_directory(area)->clock;
	LWLockRelease(&area->lock);
	return user;
}

/* Let go of the range and the area.  This may be called again. */
void
cache_leave(CacheUser *user)
{
	if (user->area == NULL)
		return;
	lock_directory(user->area);
	unpin(user->area, user->range);
	LWLockRelease(&user->area->lock);
	user->area = NULL;
	dlist_delete(&user->link);
	cache_area_release();
}

/*
 * Have all these columns been read in full before, so that they may be cached?
 */
bool
cache_admits(CacheUser *user, const Bitmapset *attributes)
{
	const SeenTable *table =
		find_table(lock_directory(user->area), &user->table);
	bool admits = table != NULL;

	for (int a = -1; admits && (a = bms_next_member(attributes, a)) >= 0;)
		admits = bitset_test(table->columns, a % SEEN_COLUMNS);
	if (admits)
		user->spares_since = table->last_scan;
	LWLockRelease(&user->area->lock);
	return admits;
}

/* Remember that the user has read these columns to the table's end. */
void
cache_note_full_scan(CacheUser *user, const Bitmapset *attributes)
{
	SeenTable *table = place_of_table(lock_directory(user->area), &user->table);

	if (memcmp(&table->key, &user->table, sizeof(TableKey)) != 0)
		*table = (SeenTable){user->table};
	table->last_scan = user->began;
	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;)
		bitset_add(table->columns, a % SEEN_COLUMNS);
	LWLockRelease(&user->area->lock);
}

/* Add to the counts of the user's table. */
void
cache_count_pages(CacheUser *user, PageCounts counts)
{
	SeenTable *table = find_table(lock_directory(user->area), &user->table);

	if (table != NULL)
		page_counts_add(&table->reads, counts);
	LWLockRelease(&user->area->lock);
}

/* Add to the time that may be spent on filling. */
void
cache_deposit(CacheUser *user, double time)
{
	Directory *directory = lock_directory(user->area);

	directory->fund = Min(directory->fund + time, MAX_FUND);
	LWLockRelease(&user->area->lock);
}

/* Take some of that time, or return false if there is too little. */
bool
cache_withdraw(CacheUser *user, double time)
{
	Directory *directory = lock_directory(user->area);
	bool has_enough = directory->fund >= Min(time, MAX_FUND);

	directory->fund -= has_enough ? time : 0;
	LWLockRelease(&user->area->lock);
	return has_enough;
}

/*
 * Pin a range in the place of the user's last one.  Returns false if it is not
 * cached.
 */
bool
cache_pin(CacheUser *user, uint32 number)
{
	CacheArea *area = user->area;
	Directory *directory = lock_directory(area);
	CachedRange *range;

	unpin(area, user->range);
	range = user->range = unit_address(
		area, *find_range(area, directory, (RangeKey){user->table, number}));
	user->ncolumns = range != NULL ? range->ncolumns : 0;
	if (range != NULL)
	{
		range->pins++;
		range->last_used = directory->clock;
		user->pages = &range->pages;
		user->state = range->state;
		memcpy(user->keys, range->keys, range->ncolumns * sizeof(ColumnKey));
		for (int c = 0; c < range->ncolumns; c++)
			user->segments[c] = unit_address(area, range->segments[c]);
	}
	LWLockRelease(&area->lock);
	return range != NULL;
}

/* Tell other readers what a page test has made of user->state. */
void
cache_note_state(CacheUser *user)
{
	RangeState *state = &user->range->state;

	lock_directory(user->area);
	for (size_t w = 0; w < lengthof(state->stale.words); w++)
		state->stale.words[w] |= user->state.stale.words[w];
	state->stamp = user->state.stamp;
	LWLockRelease(&user->area->lock);
}

static bool
evict_a_range(const CacheUser *user, Directory *directory)
{
	for (uint32 b = 0; b < directory->nbuckets; b++)
	{
		Unit *link = &directory->buckets[directory->hand].first_range;

		for (CachedRange *range;
			 (range = unit_address(user->area, *link)) != NULL;
			 link = &range->next)
		{
			if (range->pins == 1 && range->last_used < user->spares_since)
			{
				remove_range(user->area, link);
				return true;
			}
		}
		directory->hand = (directory->hand + 1) % directory->nbuckets;
	}
	return false;
}

static Unit
allocate(const CacheUser *user, Directory *directory, Size bytes)
{
	Unit unit;

	while ((unit = cache_area_allocate(user->area, bytes)) == 0 &&
		   evict_a_range(user, directory))
		;
	return unit;
}

/*
 * Evict what must go for so many bytes to fit.  Returns false if they cannot.
 */
bool
cache_make_room(CacheUser *user, Size bytes)
{
	Unit unit = allocate(user, lock_directory(user->area),
						 bytes += sizeof(CachedRange));

	if (unit != 0)
		cache_area_free(user->area, unit, bytes);
	LWLockRelease(&user->area->lock);
	return unit != 0;
}

/* A range with room for the segments, which is in no bucket yet; or NULL. */
static CachedRange *
allocate_range(const CacheUser *user, const FilledRange *filled)
{
	Directory *directory = lock_directory(user->area);
	Unit unit = allocate(user, directory, sizeof(CachedRange));
	CachedRange *range = unit_address(user->area, unit);

	if (range != NULL)
		*range = (CachedRange){
			.self = unit, .pins = 1, .last_used = directory->clock};
	for (int c = 0; range != NULL && c < filled->ncolumns; c++)
	{
		if ((range->segments[c] =
				 allocate(user, directory, filled->segments[c]->size)) != 0)
			*(Segment *) unit_address(user->area,
									  range->segments[range->ncolumns++]) =
				*filled->segments[c];
		else
		{
			unpin(user->area, range);
			range = NULL;
		}
	}
	LWLockRelease(&user->area->lock);
	return range;
}

/* Were both made of the same rows?  An LSN of zero equals nothing. */
static bool
pages_are_same(const RangePages *a, const RangePages *b)
{
	for (int page = 0; page < RANGE_PAGES; page++)
		if (bitset_test(a->filled.words, page) &&
			XLogRecPtrIsInvalid(a->lsns[page]))
			return false;
	return memcmp(&a->filled, &b->filled, sizeof(PageSet)) == 0 &&
		   memcmp(a->lsns, b->lsns, sizeof(a->lsns)) == 0 &&
		   memcmp(a->first_rows, b->first_rows, sizeof(a->first_rows)) == 0;
}

/* Move the segments that "range" lacks to it.  "made" keeps the others. */
static void
take_segments(CachedRange *range, CachedRange *made)
{
	int nleft = 0;

	for (int c = 0; c < made->ncolumns; c++)
	{
		if (find_column_key(range->keys, range->ncolumns, made->keys[c]) >= 0)
			made->segments[nleft++] = made->segments[c];
		else
		{
			range->keys[range->ncolumns] = made->keys[c];
			range->segments[range->ncolumns++] = made->segments[c];
		}
	}
	made->ncolumns = nleft;
}

/*
 * Add segments to a range if it was made of the same rows, and otherwise
 * replace it.  Returns false if there is no room.
 */
bool
cache_publish(CacheUser *user, uint32 number, const FilledRange *filled)
{
	CacheArea *area = user->area;
	CachedRange *made;
	CachedRange *old;
	Unit *link;

	HOLD_INTERRUPTS();
	if ((made = allocate_range(user, filled)) == NULL)
	{
		RESUME_INTERRUPTS();
		return false;
	}
	made->key = (RangeKey){user->table, number};
	made->pages = filled->pages;
	memset(&made->state.stale, 0xFF, sizeof(PageSet));
	made->state = (RangeState){
		page_set_minus(made->state.stale, filled->pages.filled), filled->stamp};
	for (int c = 0; c < filled->ncolumns; c++)
	{
		made->keys[c] = filled->keys[c];
		memcpy(unit_address(area, made->segments[c]), filled->segments[c],
			   filled->segments[c]->size);
	}

	link = find_range(area, lock_directory(area), made->key);
	old = unit_address(area, *link);
	if (old != NULL && pages_are_same(&old->pages, &made->pages) &&
		memcmp(&old->state.stale, &made->state.stale, sizeof(PageSet)) == 0 &&
		old->ncolumns + made->ncolumns <= MAX_CACHED_COLUMNS)
	{
		take_segments(old, made);
		unpin(area, made);
	}
	else
	{
		if (old != NULL)
			remove_range(area, link);
		made->next = *link;
		*link = made->self;
	}
	LWLockRelease(&area->lock);
	RESUME_INTERRUPTS();
	return true;
}

/* Forget all ranges and tables, of all databases. */
void
cache_clear(CacheArea *area)
{
	Directory *directory = lock_directory(area);

	for (uint32 b = 0; b < directory->nbuckets; b++)
	{
		while (directory->buckets[b].first_range != 0)
			remove_range(area, &directory->buckets[b].first_range);
		directory->buckets[b].table = (SeenTable){0};
	}
	LWLockRelease(&area->lock);
}

static RangeSummary *
summarize(const CacheArea *area, Directory *directory, const CachedRange *range)
{
	const SeenTable *table = find_table(directory, &range->key.table);
	RangeSummary *summary = palloc0(sizeof(RangeSummary));

	summary->table = range->key.table;
	summary->filled_pages = page_set_count(range->pages.filled);
	summary->stale_pages =
		summary->filled_pages -
		page_set_count(page_set_minus(range->pages.filled, range->state.stale));
	summary->bytes = UNITS_FOR(sizeof(CachedRange)) * FPM_PAGE_SIZE;
	for (int c = 0; c < range->ncolumns; c++)
	{
		summary->bytes +=
			(int64) UNITS_FOR(
				((Segment *) unit_address(area, range->segments[c]))->size) *
			FPM_PAGE_SIZE;
		summary->attributes =
			bms_add_member(summary->attributes, range->keys[c].attribute);
	}
	if (table != NULL)
		summary->reads = table->reads;
	return summary;
}

/* A RangeSummary for each range of this database. */
List *
cache_list_ranges(CacheArea *area)
{
	List *summaries = NIL;

	for (uint32 b = 0, nbuckets = 1; b < nbuckets; b++)
	{
		Directory *directory = lock_directory(area);

		nbuckets = directory->nbuckets;
		for (const CachedRange *range =
				 unit_address(area, directory->buckets[b].first_range);
			 range != NULL; range = unit_address(area, range->next))
			if (range->key.table.database == MyDatabaseId)
				summaries =
					lappend(summaries, summarize(area, directory, range));
		LWLockRelease(&area->lock);
		CHECK_FOR_INTERRUPTS();
	}
	return summaries;
}
