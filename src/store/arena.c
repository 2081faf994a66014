/*
 * arena.c
 *	  Budgeted allocation in backend memory or in dynamic shared memory.
 *
 * An arena hides which of the two it is, so that one code path serves serial
 * and parallel plans.  Every node charges what it holds to a Budget.  Callers
 * ask how much room is left, and spill to disk rather than exceed it.
 */
#include "postgres.h"

#include <sys/mman.h>
#ifdef __linux__
#include <sys/statvfs.h>
#endif

#include "miscadmin.h"
#include "storage/dsm_impl.h"
#include "utils/memutils.h"

#include "store/arena.h"

#define HUGE_PAGE_BYTES ((Size) 2 * 1024 * 1024)

/* Start with nothing used.  Nobody else may be using the budget yet. */
void
budget_init(Budget *budget, Size limit)
{
	atomic_size(init)(&budget->used, 0);
	budget->limit = limit;
}

/* The bytes that can still be allocated within the budget. */
Size
arena_room(const Arena *arena)
{
	AtomicSizeValue used = atomic_size(read)(&arena->budget->used);

	return used < arena->budget->limit ? arena->budget->limit - used : 0;
}

/*
 * How much shared memory a node may take, whatever its budget.
 *
 * A full /dev/shm is an error that cannot be caught, so plan to spill before
 * then.  Segments are allocated with much to spare, and others want some too.
 */
Size
shared_memory_allowance(void)
{
#ifdef __linux__
	struct statvfs space;

	if (dynamic_shared_memory_type == DSM_IMPL_POSIX &&
		statvfs("/dev/shm", &space) == 0 && space.f_blocks > 0)
		return Min((uint64) space.f_bavail * space.f_frsize / 3, SIZE_MAX);
#endif
	return SIZE_MAX;
}

/* Core's own message for a full /dev/shm speaks of a device, not a remedy. */
static void
hint_at_shared_memory(void *arg)
{
	if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_INSUFFICIENT_RESOURCES)
		return;
	errhint("Lower \"work_mem\" or \"max_parallel_workers_per_gather\", or "
			"give the server more shared memory (/dev/shm).");
	errcontext("storing the rows of a parallel hashrel node in shared memory");
}

/*
 * Allocate shared memory, with a hint in the error if there is none.  All of
 * ours must come from here, and keep within shared_memory_allowance().
 */
dsa_pointer
shared_memory_alloc(dsa_area *dsa, Size size)
{
	ErrorContextCallback callback = {.previous = error_context_stack,
									 .callback = hint_at_shared_memory};
	dsa_pointer pointer;

	error_context_stack = &callback;
	pointer = dsa_allocate_extended(dsa, size, DSA_ALLOC_HUGE);
	error_context_stack = callback.previous;

	/* The memory may be used for 64-bit atomics. */
	AssertPointerAlignment(dsa_get_address(dsa, pointer), sizeof(uint64));
	return pointer;
}

/* Random probes of a large piece of backend memory miss the TLB otherwise. */
static void
advise_huge_pages(void *address, Size size)
{
#ifdef MADV_HUGEPAGE
	if (size >= 2 * HUGE_PAGE_BYTES)
	{
		char *first = (char *) TYPEALIGN(HUGE_PAGE_BYTES, address);
		char *end =
			(char *) TYPEALIGN_DOWN(HUGE_PAGE_BYTES, (char *) address + size);

		(void) madvise(first, end - first, MADV_HUGEPAGE);
	}
#endif
}

static ArenaPointer
allocate_private(MemoryContext context, Size size)
{
	char *address = MemoryContextAllocHuge(context, size);

	advise_huge_pages(address, size);
	return (uintptr_t) address;
}

/* Allocate bytes that have been charged, bringing the total to "used". */
static Allocation
allocate(const Arena *arena, Size size, uint64 used)
{
	Allocation allocation = {.size = size};

	*arena->peak = Max(*arena->peak, (int64) used);
	if (arena->dsa != NULL)
		allocation.pointer = shared_memory_alloc(arena->dsa, Max(size, 1));
	else
		allocation.pointer = allocate_private(arena->context, size);
	return allocation;
}

/* Allocate, even if that exceeds the budget. */
Allocation
arena_alloc(const Arena *arena, Size size)
{
	return allocate(arena, size,
					atomic_size(add_fetch)(&arena->budget->used, size));
}

/* As arena_alloc(), but zeroed.  Checks for interrupts while it clears. */
Allocation
arena_alloc_zero(const Arena *arena, Size size)
{
	Allocation allocation = arena_alloc(arena, size);
	char *address = arena_address(arena, allocation.pointer);
	const Size step = 16 * HUGE_PAGE_BYTES;

	for (Size done = 0; done < size; done += step)
	{
		CHECK_FOR_INTERRUPTS();
		memset(address + done, 0, Min(step, size - done));
	}
	return allocation;
}

/* Allocate if that leaves "headroom" in the budget; else the pointer is 0. */
Allocation
arena_try_alloc(const Arena *arena, Size size, Size headroom)
{
	AtomicSizeValue used = atomic_size(read)(&arena->budget->used);

	do
	{
		if ((uint64) used + size + headroom > arena->budget->limit)
			return (Allocation){0};
	} while (!atomic_size(compare_exchange)(&arena->budget->used, &used,
											used + size));
	return allocate(arena, size, used + size);
}

/* Free and forget an allocation, if there is one. */
void
arena_free(const Arena *arena, Allocation *allocation)
{
	if (allocation->pointer == 0)
		return;
	Assert(atomic_size(read)(&arena->budget->used) >= allocation->size);
	if (arena->dsa != NULL)
		dsa_free(arena->dsa, allocation->pointer);
	else
		pfree(arena_address(arena, allocation->pointer));
	atomic_size(sub_fetch)(&arena->budget->used, allocation->size);
	*allocation = (Allocation){0};
}

/* Change the size of an allocation in backend memory, which may be none yet. */
void *
arena_resize(const Arena *arena, Allocation *allocation, Size size)
{
	char *address = arena_address(arena, allocation->pointer);

	Assert(arena->dsa == NULL);
	arena_charge(arena, &allocation->size, size);
	address = address != NULL ? repalloc_huge(address, size)
							  : MemoryContextAllocHuge(arena->context, size);
	advise_huge_pages(address, size);
	allocation->pointer = (uintptr_t) address;
	return address;
}

/*
 * Count memory that others allocate for us, as in a context.  It has gone from
 * *charged, which this updates, to "size".
 */
void
arena_charge(const Arena *arena, Size *charged, Size size)
{
	uint64 used = atomic_size(add_fetch)(&arena->budget->used,
										 (ssize_t) (size - *charged));

	*arena->peak = Max(*arena->peak, (int64) used);
	*charged = size;
}

/* An arena in the current context, with a new budget.  Both live there. */
Arena *
arena_create(Size limit, int64 *peak)
{
	Arena *arena = palloc(sizeof(Arena));

	*arena = (Arena){NULL, CurrentMemoryContext, palloc(sizeof(Budget)), peak};
	budget_init(arena->budget, limit);
	return arena;
}
