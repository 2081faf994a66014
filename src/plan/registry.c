/*
 * registry.c
 *	  Making a CustomScan one of our nodes, and finding its executor again.
 *
 * A parallel worker loads the library anew, so after an upgrade it may run
 * another build than its leader, with other layouts of descriptions and shared
 * memory.  Each node therefore names the build that planned it, and that is
 * checked before anything else of it is read.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "utils/memdebug.h"

#include "compat.h"
#include "plan/registry.h"

/* The Makefile defines it as a checksum of the sources. */
static const char *const this_build = HASHREL_BUILD;

static CustomScanMethods methods[NUM_NODE_KINDS];
static Node *(*state_creators[NUM_NODE_KINDS])(CustomScan *);

/* The nodes of 0.1.0 and 0.2.0 have no name of a build. */
static bool
is_from_this_build(const CustomScan *scan)
{
	const List *contents = scan->custom_private;

	return contents != NIL && IsA(contents, List) &&
		   linitial(contents) != NULL && IsA(linitial(contents), String) &&
		   strcmp(strVal(linitial(contents)), this_build) == 0;
}

static Node *
create_state(CustomScan *scan)
{
	if (!is_from_this_build(scan))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg(
				 "the hashrel library has changed since this connection loaded it"),
			 errdetail(
				 "A parallel worker cannot run a plan of another version."),
			 errhint("Reconnect to use the new version.")));
	return state_creators[plan_kind(&scan->scan.plan)](scan);
}

/* Call this once for each kind, when the library is loaded. */
void
registry_add(NodeKind kind, Node *(*create)(CustomScan *) )
{
	methods[kind] = (CustomScanMethods){node_kind_name(kind), create_state};
	state_creators[kind] = create;
	RegisterCustomScanMethods(&methods[kind]);
}

/*
 * Plain data as a node.  Only this build reads it back, so any layout will do.
 */
Node *
pack_bytes(const void *data, Size size)
{
	bytea *packed = palloc(VARHDRSZ + size);

	SET_VARSIZE(packed, VARHDRSZ + size);
	if (size > 0)
		memcpy(VARDATA(packed), data, size);

	/* A struct's padding is written out for workers with the rest. */
	VALGRIND_MAKE_MEM_DEFINED(VARDATA(packed), size);
	return (Node *) makeConst(BYTEAOID, -1, InvalidOid, -1,
							  PointerGetDatum(packed), false, false);
}

/* A palloc'd copy of the data that pack_bytes() was given. */
void *
unpack_bytes(const Node *node)
{
	const bytea *packed =
		DatumGetByteaP(castNode(Const, unconstify(Node *, node))->constvalue);

	return memcpy(palloc(VARSIZE(packed)), VARDATA(packed),
				  VARSIZE(packed) - VARHDRSZ);
}

/*
 * Make "scan" a node of this kind.  A description's pointers do not survive, so
 * what they point to must go in "parts" or, if it has expressions, in
 * custom_exprs: only there does core fix references and notice parameters.
 */
void
plan_set_description(CustomScan *scan, NodeKind kind, const void *description,
					 Size size, List *parts)
{
	Assert(state_creators[kind] != NULL);
	scan->methods = &methods[kind];
	scan->custom_private = list_make3(makeString(pstrdup(this_build)),
									  pack_bytes(description, size), parts);
}

/* A copy of the description, whose pointers the caller must set again. */
void *
plan_description(const CustomScan *scan, List **parts)
{
	Assert(is_from_this_build(scan));
	if (parts != NULL)
		*parts = lthird(scan->custom_private);
	return unpack_bytes(lsecond(scan->custom_private));
}
