/*
 * join_desc.c
 *	  A JoinDesc's form inside a CustomScan.
 *
 * Expressions go in custom_exprs, the only place where core fixes their
 * references and notices their parameters.  The rest goes in custom_private,
 * as nodes that can be copied and sent to workers.
 */
#include "postgres.h"

#include "nodes/extensible.h"
#include "utils/lsyscache.h"

#include "plan/join_desc.h"
#include "plan/registry.h"

enum
{
	EXPRS_KEYS, /* for each key: stream side, build side, clause */
	EXPRS_JOIN_QUALS,
	EXPRS_OUTPUT_QUALS,
	EXPRS_PLACEHOLDERS
};

enum
{
	PRIVATE_KEYS, /* for each key: operator, collation, rule, orientation */
	PRIVATE_NUMBERS,
	PRIVATE_BUILD_NAME,
	PRIVATE_INDEXES
};

enum
{
	NUMBER_KIND,
	NUMBER_PARTIAL_BUILD,
	NUMBER_COLLIDE_HASHES,
	NUMBER_STREAM_BARRIER,
	NUMBER_BUILD_BARRIER,
	NUMBER_HAS_VOLATILE,
	NUMBER_EXPECTED_KB,
	NUMBER_BUILDS_FIRST,
	NUMBER_REPLACES_LOOP
};

static List *
store_indexes(List *indexes)
{
	List *stored = NIL;
	ListCell *cell;

	foreach(cell, indexes)
	{
		LookupIndex *index = lfirst(cell);

		stored = lappend(stored,
						 list_make4(list_make3_oid(index->table, index->index,
												   index->rows_per_key),
									index->keys, index->attributes,
									index->returnable));
	}
	return stored;
}

static List *
load_indexes(List *stored)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, stored)
	{
		List *parts = lfirst(cell);
		List *numbers = linitial(parts);
		LookupIndex *index = palloc(sizeof(LookupIndex));

		*index = (LookupIndex){linitial_oid(numbers),
							   lsecond_oid(numbers),
							   (int) lthird_oid(numbers),
							   lsecond(parts),
							   lthird(parts),
							   lfourth(parts)};
		indexes = lappend(indexes, index);
	}
	return indexes;
}

void
join_desc_store(const JoinDesc *desc, CustomScan *scan)
{
	List *key_exprs = NIL;
	List *key_facts = NIL;
	List *numbers;
	ListCell *cell;

	foreach(cell, desc->keys)
	{
		KeyDesc *key = lfirst(cell);

		key_exprs =
			lappend(key_exprs, list_make3(key->expr[STREAM], key->expr[BUILD],
										  key->clause));
		key_facts = lappend(key_facts, list_make4_oid(key->opno, key->collation,
													  key->null_rule,
													  key->stream_is_left));
	}
	numbers = list_make5_int(desc->kind, desc->partial_build,
							 desc->collide_hashes, desc->behind_barrier[STREAM],
							 desc->behind_barrier[BUILD]);
	numbers = lappend_int(numbers, desc->has_volatile);
	numbers = lappend_int(numbers, desc->expected_kb);
	numbers = lappend_int(numbers, desc->builds_first);
	numbers = lappend_int(numbers, desc->replaces_loop);

	scan->custom_exprs = list_make4(key_exprs, desc->join_quals,
									desc->output_quals, desc->placeholders);
	plan_set_description(scan, NODE_JOIN,
						 list_make4(key_facts, numbers,
									makeString(desc->build_name),
									store_indexes(desc->lookup_indexes)));
}

JoinDesc *
join_desc_load(const CustomScan *scan)
{
	JoinDesc *desc = palloc0(sizeof(JoinDesc));
	List *key_exprs = list_nth(scan->custom_exprs, EXPRS_KEYS);
	List *key_facts = list_nth(plan_description(scan), PRIVATE_KEYS);
	List *numbers = list_nth(plan_description(scan), PRIVATE_NUMBERS);

	for (int k = 0; k < list_length(key_exprs); k++)
	{
		List *exprs = list_nth(key_exprs, k);
		List *facts = list_nth(key_facts, k);
		KeyDesc *key = palloc(sizeof(KeyDesc));

		key->expr[STREAM] = linitial(exprs);
		key->expr[BUILD] = lsecond(exprs);
		key->clause = lthird(exprs);
		key->opno = linitial_oid(facts);
		key->function = get_opcode(key->opno);
		key->collation = lsecond_oid(facts);
		key->null_rule = (NullRule) lthird_oid(facts);
		key->stream_is_left = lfourth_oid(facts);
		desc->keys = lappend(desc->keys, key);
	}
	desc->join_quals = list_nth(scan->custom_exprs, EXPRS_JOIN_QUALS);
	desc->output_quals = list_nth(scan->custom_exprs, EXPRS_OUTPUT_QUALS);
	desc->placeholders = list_nth(scan->custom_exprs, EXPRS_PLACEHOLDERS);
	desc->kind = (JoinKind) list_nth_int(numbers, NUMBER_KIND);
	desc->partial_build = list_nth_int(numbers, NUMBER_PARTIAL_BUILD);
	desc->collide_hashes = list_nth_int(numbers, NUMBER_COLLIDE_HASHES);
	desc->behind_barrier[STREAM] = list_nth_int(numbers, NUMBER_STREAM_BARRIER);
	desc->behind_barrier[BUILD] = list_nth_int(numbers, NUMBER_BUILD_BARRIER);
	desc->has_volatile = list_nth_int(numbers, NUMBER_HAS_VOLATILE);
	desc->expected_kb = list_nth_int(numbers, NUMBER_EXPECTED_KB);
	desc->builds_first = list_nth_int(numbers, NUMBER_BUILDS_FIRST);
	desc->replaces_loop = list_nth_int(numbers, NUMBER_REPLACES_LOOP);
	desc->lookup_indexes =
		load_indexes(list_nth(plan_description(scan), PRIVATE_INDEXES));
	desc->build_name =
		strVal(list_nth(plan_description(scan), PRIVATE_BUILD_NAME));
	return desc;
}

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
