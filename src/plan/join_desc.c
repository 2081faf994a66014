/*
 * join_desc.c
 *	  A JoinDesc's form inside a CustomScan.
 */
#include "postgres.h"

#include "plan/inequality_desc.h"
#include "plan/join_desc.h"
#include "plan/registry.h"

/* Make "scan" a BroadcastHashJoin. */
void
join_desc_store(const JoinDesc *desc, CustomScan *scan)
{
	List *compared;
	List *inequalities = inequalities_pack(desc->inequalities, &compared);
	List *key_exprs = NIL;
	List *keys = NIL;
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, desc->keys)
	{
		KeyDesc *key = lfirst(cell);

		key_exprs =
			lappend(key_exprs, list_make3(key->expr[STREAM], key->expr[BUILD],
										  key->clause));
		keys = lappend(keys, pack_bytes(key, sizeof(KeyDesc)));
	}
	foreach(cell, desc->lookup_indexes)
	{
		LookupIndex *index = lfirst(cell);

		indexes =
			lappend(indexes, list_make4(pack_bytes(index, sizeof(LookupIndex)),
										index->keys, index->attributes,
										index->returnable));
	}
	scan->custom_exprs =
		list_make5(key_exprs, desc->join_quals, desc->output_quals,
				   desc->placeholders, compared);
	plan_set_description(
		scan, NODE_JOIN, desc, sizeof(JoinDesc),
		list_make4(keys, indexes, makeString(desc->build_name), inequalities));
}

/* The description of a BroadcastHashJoin's plan. */
JoinDesc *
join_desc_load(const CustomScan *scan)
{
	List *parts;
	JoinDesc *desc = plan_description(scan, &parts);
	ListCell *cell;

	desc->keys = desc->lookup_indexes = NIL;
	foreach(cell, linitial_node(List, parts))
	{
		KeyDesc *key = unpack_bytes(lfirst(cell));
		List *exprs =
			list_nth(linitial(scan->custom_exprs), foreach_current_index(cell));

		key->expr[STREAM] = linitial(exprs);
		key->expr[BUILD] = lsecond(exprs);
		key->clause = lthird(exprs);
		desc->keys = lappend(desc->keys, key);
	}
	foreach(cell, lsecond_node(List, parts))
	{
		List *stored = lfirst(cell);
		LookupIndex *index = unpack_bytes(linitial(stored));

		index->keys = lsecond(stored);
		index->attributes = lthird(stored);
		index->returnable = lfourth(stored);
		desc->lookup_indexes = lappend(desc->lookup_indexes, index);
	}
	desc->build_name = strVal(lthird(parts));
	desc->inequalities =
		inequalities_unpack(lfourth(parts), llast(scan->custom_exprs));
	desc->join_quals = lsecond(scan->custom_exprs);
	desc->output_quals = lthird(scan->custom_exprs);
	desc->placeholders = lfourth(scan->custom_exprs);
	return desc;
}

/* As EXPLAIN shows it. */
const char *
join_kind_name(JoinKind kind)
{
	static const char *const names[] = {
		[KIND_INNER] = "Inner",
		[KIND_LEFT] = "Left",
		[KIND_RIGHT] = "Right",
		[KIND_FULL] = "Full",
		[KIND_SEMI] = "Semi",
		[KIND_ANTI] = "Anti",
		[KIND_RIGHT_SEMI] = "Right Semi",
		[KIND_RIGHT_ANTI] = "Right Anti",
		[KIND_NULL_AWARE_ANTI] = "Null-Aware Anti",
	};

	return names[kind];
}
