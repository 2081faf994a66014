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

/* "description" must consist of nodes that core can copy, write and read. */
void
plan_set_description(CustomScan *scan, NodeKind kind, List *description)
{
	Assert(state_creators[kind] != NULL);
	scan->methods = &methods[kind];
	scan->custom_private =
		list_make2(makeString(pstrdup(this_build)), description);
}

List *
plan_description(const CustomScan *scan)
{
	Assert(is_from_this_build(scan));
	return lsecond(scan->custom_private);
}
