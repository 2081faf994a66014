/*
 * area.h
 *	  The column cache's shared memory.
 */
#ifndef HASHREL_CACHE_AREA_H
#define HASHREL_CACHE_AREA_H

#include "storage/lwlock.h"
#include "utils/freepage.h"

/*
 * Memory is handed out in "units", and referred to by their numbers.  Zero is
 * none.
 */
typedef uint32 Unit;

#define UNITS_FOR(bytes) (((Size) (bytes) + FPM_PAGE_SIZE - 1) / FPM_PAGE_SIZE)

typedef struct CacheArea
{
	LWLock lock; /* guards all that can change */
	FreePageManager free_units;
	Size nunits;
	Unit directory;
} CacheArea;

extern void cache_area_request(void);
extern CacheArea *cache_area_acquire(void);
extern void cache_area_release(void);
extern const char *cache_area_problem(void);
extern Unit cache_area_allocate(CacheArea *area, Size bytes);
extern void cache_area_free(CacheArea *area, Unit unit, Size bytes);

static inline void *
unit_address(const CacheArea *area, Unit unit)
{
	return unit != 0 ? (char *) unconstify(CacheArea *, area) +
						   (Size) unit * FPM_PAGE_SIZE
					 : NULL;
}

#endif
