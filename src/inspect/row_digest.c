/*
 * row_digest.c
 *	  A destination for a query's rows that keeps only a digest of them.
 *
 * We hash each value's text, which is what a client would compare.  Every type
 * has one, it does not depend on how the value is stored, and it tells apart
 * values that are equal but look different, such as 1.0 and 1.00.  The rows'
 * hashes are added up, so that their order does not count but repeats do.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "fmgr.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "inspect/row_digest.h"

typedef struct DigestReceiver
{
	DestReceiver receiver;
	RowDigest *digest;
	FmgrInfo *output_functions;
	MemoryContext row_memory;
} DigestReceiver;

static void
start_receiving(DestReceiver *receiver, int operation, TupleDesc desc)
{
	DigestReceiver *self = (DigestReceiver *) receiver;

	self->output_functions = palloc(desc->natts * sizeof(FmgrInfo));
	for (int c = 0; c < desc->natts; c++)
	{
		Oid function;
		bool is_varlena;

		getTypeOutputInfo(TupleDescAttr(desc, c)->atttypid, &function,
						  &is_varlena);
		fmgr_info(function, &self->output_functions[c]);
	}
}

/* The terminating zero is hashed too, so that only a NULL has no bytes. */
static uint64
hash_text(const char *text, uint64 seed)
{
	return hash_bytes_extended(
		(const unsigned char *) (text != NULL ? text : ""),
		text != NULL ? (int) strlen(text) + 1 : 0, seed);
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *receiver)
{
	DigestReceiver *self = (DigestReceiver *) receiver;
	MemoryContext caller;
	uint64 hash = 0;

	slot_getallattrs(slot);
	caller = MemoryContextSwitchTo(self->row_memory);
	for (int c = 0; c < slot->tts_tupleDescriptor->natts; c++)
		hash = hash_text(slot->tts_isnull[c]
							 ? NULL
							 : OutputFunctionCall(&self->output_functions[c],
												  slot->tts_values[c]),
						 hash);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(self->row_memory);
	self->digest->rows++;
	self->digest->sum_of_hashes += hash;
	return true;
}

static void
do_nothing(DestReceiver *receiver)
{
}

/* Adds rows to "digest".  It is freed with the current memory context. */
DestReceiver *
row_digest_receiver(RowDigest *digest)
{
	DigestReceiver *self = palloc(sizeof(DigestReceiver));

	*self = (DigestReceiver){.receiver = {.receiveSlot = receive_row,
										  .rStartup = start_receiving,
										  .rShutdown = do_nothing,
										  .rDestroy = do_nothing,
										  .mydest = DestNone},
							 .digest = digest,
							 .row_memory = AllocSetContextCreate(
								 CurrentMemoryContext, "hashrel row digest",
								 ALLOCSET_DEFAULT_SIZES)};
	return &self->receiver;
}
