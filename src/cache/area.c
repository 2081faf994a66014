/*
 * area.c
 *	  The column cache's shared memory.
 *
 * A preloaded library reserves it in main shared memory.  Otherwise, and after
 * the size has been changed, it is a pinned segment of dynamic shared memory,
 * which the first process to notice the new size replaces.
 */
#include "postgres.h"

#include <unistd.h>

#include "access/parallel.h"
#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/ipc.h"
#include "storage/shmem.h"
#include "utils/timestamp.h"

#include "base/settings.h"
#include "cache/area.h"
#include "pg/spare_memory.h"
#include "store/arena.h"

#define LOCK_NAME "HashrelCache"

/*
 * Sessions with another release of the library must not find this one's cache.
 */
#define ANCHOR_NAME "hashrel 0.3 cache anchor"

/* How the processes find the segment.  AddinShmemInitLock guards it. */
typedef struct Anchor
{
	int tranche;
	int kilobytes;		  /* that were last asked for */
	TimestampTz asked_at; /* when whoever asked had read the settings */
	dsm_handle segment;	  /* invalid if those could not be had */
} Anchor;

static shmem_request_hook_type next_request;
static shmem_startup_hook_type next_startup;

static int reserved_kilobytes;
static CacheArea *reserved;

static Anchor *anchor;
static dsm_segment *mapped;
static int nusers;

static void
format_area(CacheArea *area, int kilobytes, int tranche)
{
	const Size header = UNITS_FOR(sizeof(CacheArea));

	LWLockInitialize(&area->lock, tranche);
	area->nunits = (Size) kilobytes * 1024 / FPM_PAGE_SIZE;
	area->directory = 0;
	FreePageManagerInitialize(&area->free_units, (char *) area);
	FreePageManagerPut(&area->free_units, header, area->nunits - header);
}

static void
request_memory(void)
{
	if (next_request != NULL)
		next_request();
	RequestAddinShmemSpace((Size) reserved_kilobytes * 1024);
}

static void
reserve_memory(void)
{
	bool found;

	if (next_startup != NULL)
		next_startup();
	reserved = ShmemInitStruct("hashrel column cache",
							   (Size) reserved_kilobytes * 1024, &found);
	if (!found)
		format_area(reserved, reserved_kilobytes, LWLockNewTrancheId());
	LWLockRegisterTranche(reserved->lock.tranche, LOCK_NAME);
}

/* Call this once, when the library is loaded and its settings are defined. */
void
cache_area_request(void)
{
	if (!process_shared_preload_libraries_in_progress ||
		hashrel_cache_size == 0)
		return;
	reserved_kilobytes = hashrel_cache_size;
	next_request = shmem_request_hook;
	shmem_request_hook = request_memory;
	next_startup = shmem_startup_hook;
	shmem_startup_hook = reserve_memory;
}

static void
unmap(void)
{
	if (mapped != NULL)
		dsm_detach(mapped);
	mapped = NULL;
}

/* What parallel queries need must stay free. */
static bool
leaves_enough(Size bytes)
{
	return bytes / 2 <= shared_memory_allowance() &&
		   bytes / sysconf(_SC_PAGESIZE) < (Size) sysconf(_SC_PHYS_PAGES);
}

/*
 * The old segment lasts until the last process that has it looks again, or
 * exits.
 */
static void
replace_segment(int kilobytes)
{
	unmap();
	if (anchor->segment != DSM_HANDLE_INVALID)
		dsm_unpin_segment(anchor->segment);
	*anchor =
		(Anchor){anchor->tranche, kilobytes, PgReloadTime, DSM_HANDLE_INVALID};

	if (kilobytes == 0 || !leaves_enough((Size) kilobytes * 1024) ||
		(mapped = try_shared_segment((Size) kilobytes * 1024)) == NULL)
		return;
	format_area(dsm_segment_address(mapped), kilobytes, anchor->tranche);
	dsm_pin_segment(mapped);
	anchor->segment = dsm_segment_handle(mapped);
}

static void
find_anchor(void)
{
	bool found = false;

	anchor = try_shared_struct(ANCHOR_NAME, sizeof(Anchor), &found);
	if (anchor != NULL && !found)
		*anchor = (Anchor){LWLockNewTrancheId()};
	if (anchor != NULL)
		LWLockRegisterTranche(anchor->tranche, LOCK_NAME);
}

/*
 * Map the segment that the setting calls for.  Returns false if we have just
 * failed to make it.
 */
static bool
follow_setting(int kilobytes)
{
	bool is_new = false;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	if (anchor == NULL)
		find_anchor();

	/* A process that has yet to reload its settings goes by the others'. */
	if (anchor != NULL && anchor->kilobytes != kilobytes &&
		PgReloadTime >= anchor->asked_at && !IsParallelWorker())
	{
		replace_segment(kilobytes);
		is_new = kilobytes > 0;
	}
	if (mapped != NULL && dsm_segment_handle(mapped) != anchor->segment)
		unmap();
	if (mapped == NULL && anchor != NULL &&
		anchor->segment != DSM_HANDLE_INVALID &&
		(mapped = dsm_attach(anchor->segment)) != NULL)
		dsm_pin_mapping(mapped);
	LWLockRelease(AddinShmemInitLock);
	return !is_new || mapped != NULL;
}

static bool
is_up_to_date(int kilobytes)
{
	const volatile Anchor *shared = anchor;

	return shared != NULL && shared->kilobytes == kilobytes &&
		   shared->segment == (mapped != NULL ? dsm_segment_handle(mapped)
											  : DSM_HANDLE_INVALID);
}

/*
 * Returns NULL if there is no cache.  Otherwise it stays until
 * cache_area_release().
 */
CacheArea *
cache_area_acquire(void)
{
	const bool is_reserved = hashrel_cache_size == reserved_kilobytes;
	const int wanted = is_reserved ? 0 : hashrel_cache_size;
	CacheArea *area;

	if (nusers == 0 && !is_up_to_date(wanted) && !follow_setting(wanted))
		ereport(
			WARNING,
			(errcode(ERRCODE_OUT_OF_MEMORY),
			 errmsg(
				 "could not get %d kB of shared memory for hashrel's column cache",
				 wanted),
			 errdetail(
				 "Queries go on without it.  It may take two thirds of what is free in /dev/shm."),
			 errhint(
				 "Lower hashrel.cache_size, enlarge /dev/shm, or add hashrel to shared_preload_libraries and restart.")));
	area = is_reserved					  ? reserved
		   : wanted > 0 && mapped != NULL ? dsm_segment_address(mapped)
										  : NULL;
	nusers += area != NULL;
	return area;
}

/* Say that an acquired area is no longer in use. */
void
cache_area_release(void)
{
	Assert(nusers > 0);
	nusers--;
}

/* Why there is no cache, or NULL if there is one. */
const char *
cache_area_problem(void)
{
	if (cache_area_acquire() == NULL)
		return hashrel_cache_size == 0
				   ? "hashrel.cache_size is zero"
				   : "the shared memory for hashrel.cache_size could not be had";
	cache_area_release();
	return NULL;
}

/* Returns zero if there is no room.  The caller must hold the lock. */
Unit
cache_area_allocate(CacheArea *area, Size bytes)
{
	Size first;

	return FreePageManagerGet(&area->free_units, UNITS_FOR(bytes), &first)
			   ? (Unit) first
			   : 0;
}

/* The caller must hold the lock. */
void
cache_area_free(CacheArea *area, Unit unit, Size bytes)
{
	FreePageManagerPut(&area->free_units, unit, UNITS_FOR(bytes));
}
