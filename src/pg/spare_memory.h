/*
 * spare_memory.h
 *	  Main shared memory for a library that was not preloaded.
 */
#ifndef HASHREL_SPARE_MEMORY_H
#define HASHREL_SPARE_MEMORY_H

#include "miscadmin.h"
#include "storage/shmem.h"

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

#endif
