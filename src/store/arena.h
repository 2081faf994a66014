/*
 * arena.h
 *	  Budgeted allocation in backend memory or in dynamic shared memory.
 */
#ifndef HASHREL_ARENA_H
#define HASHREL_ARENA_H

#include "port/atomics.h"
#include "utils/dsa.h"

/* A dsa_pointer or an address, depending on the arena.  Zero is neither. */
typedef uint64 ArenaPointer;

typedef struct Allocation
{
	ArenaPointer pointer;
	Size size;
} Allocation;

/*
 * An atomic Size.  A 64-bit atomic will not do everywhere: it must be aligned
 * to 8 bytes, which palloc() does not promise on 32-bit systems.
 */
#if SIZEOF_SIZE_T == 8
typedef pg_atomic_uint64 AtomicSize;
typedef uint64 AtomicSizeValue;
#define atomic_size(operation) pg_atomic_##operation##_u64
#else
typedef pg_atomic_uint32 AtomicSize;
typedef uint32 AtomicSizeValue;
#define atomic_size(operation) pg_atomic_##operation##_u32
#endif

/* Several arenas, in several processes, may draw on one budget. */
typedef struct Budget
{
	AtomicSize used;
	Size limit;
} Budget;

typedef struct Arena
{
	dsa_area *dsa;		   /* shared memory, or NULL to use ... */
	MemoryContext context; /* ... backend memory */
	Budget *budget;
	int64 *peak; /* raised to the highest use that this process causes */
} Arena;

extern Size shared_memory_allowance(void);
extern dsa_pointer shared_memory_alloc(dsa_area *dsa, Size size);
extern Arena *arena_create(Size limit, int64 *peak);
extern void *arena_resize(const Arena *arena, Allocation *allocation,
						  Size size);
extern void arena_charge(const Arena *arena, Size *charged, Size size);
extern void budget_init(Budget *budget, Size limit);

extern Size arena_room(const Arena *arena);
extern Allocation arena_alloc(const Arena *arena, Size size);
extern Allocation arena_alloc_zero(const Arena *arena, Size size);
extern Allocation arena_try_alloc(const Arena *arena, Size size, Size headroom);
extern void arena_free(const Arena *arena, Allocation *allocation);

static inline void *
arena_address(const Arena *arena, ArenaPointer pointer)
{
	if (arena->dsa != NULL)
		return dsa_get_address(arena->dsa, pointer);
	return (void *) (uintptr_t) pointer;
}

#endif
