/*
 * spare_memory.h
 *	  Shared memory for a library that was not preloaded.
 */
#ifndef HASHREL_SPARE_MEMORY_H
#define HASHREL_SPARE_MEMORY_H

#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/shmem.h"
#include "utils/resowner.h"

/*
 * ShmemInitStruct() from the room that every server keeps to spare, or NULL.
 * Core reports a lack of room only by an error.  It holds nothing by then, so
 * the error can be dismissed without a subtransaction.
 */
static inline void *
try_shared_struct(const char *name, Size size, bool *found)
{
	MemoryContext caller = CurrentMemoryContext;
	uint32 holdoffs = InterruptHoldoffCount;
	void *volatile memory = NULL;

	PG_TRY();
	{
		memory = ShmemInitStruct(name, size, found);
	}
	PG_CATCH();
	{
		/*
		 * The error has zeroed the count, but our caller still holds its lock.
		 */
		InterruptHoldoffCount = holdoffs;
		MemoryContextSwitchTo(caller);
		FlushErrorState();
	}
	PG_END_TRY();
	return memory;
}

/*
 * dsm_create() for the life of the session, or NULL.  The same holds of its
 * errors.
 */
static inline dsm_segment *
try_shared_segment(Size size)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	uint32 holdoffs = InterruptHoldoffCount;
	dsm_segment *volatile segment = NULL;

	PG_TRY();
	{
		CurrentResourceOwner = NULL;
		segment = dsm_create(size, DSM_CREATE_NULL_IF_MAXSEGMENTS);
	}
	PG_CATCH();
	{
		InterruptHoldoffCount = holdoffs;
		MemoryContextSwitchTo(caller);
		FlushErrorState();
	}
	PG_END_TRY();
	CurrentResourceOwner = owner;
	return segment;
}

#endif
