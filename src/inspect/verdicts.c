/*
 * verdicts.c
 *	  Planning a statement while taking note of what became of each step.
 *
 * While the statement is planned, our join hook reports a verdict on each way
 * to join each set of relations, and we keep a record for each set.
 *
 * Afterwards each record must be matched with a node, but a plan does not say
 * which relations a node joins, and it numbers them differently.  However, its
 * range table entries share their "eref" pointers with the planner's.  That
 * tells us the scans of a record, and its node is the join above just those.
 * A plan that was tried and thrown away was made from a copy of the query, so
 * its records match no scan.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/parsetree.h"
#include "tcop/tcopprot.h"
#include "utils/hsearch.h"

#include "inspect/verdicts.h"

typedef struct ScanEntry
{
	const Alias *eref;
	int index;
} ScanEntry;

static Notes *current_notes;

static uint32
hash_key(const void *key, Size size)
{
	return bms_hash_value(((const JoinKey *) key)->relids);
}

static int
compare_keys(const void *left, const void *right, Size size)
{
	const JoinKey *a = left;
	const JoinKey *b = right;

	return a->root != b->root || !bms_equal(a->relids, b->relids);
}

static JoinRecord *
record_for(Notes *notes, PlannerInfo *root, const RelOptInfo *joinrel)
{
	/* GEQO plans each join order in a short-lived context. */
	MemoryContext caller = MemoryContextSwitchTo(notes->context);
	JoinKey key = {root, NULL};
	JoinRecord *record;
	bool found;

	Assert(root != NULL);
	for (int id = -1; (id = bms_next_member(joinrel->relids, id)) >= 0;)
		if (root->simple_rel_array[id] != NULL)
			key.relids = bms_add_member(key.relids, id);
	record = hash_search(notes->by_key, &key, HASH_ENTER, &found);
	if (found)
		bms_free(key.relids);
	else
	{
		*record = (JoinRecord){key};
		notes->records = lappend(notes->records, record);
	}
	MemoryContextSwitchTo(caller);
	return record;
}

/* Did "a" come closer to being taken than "b"? */
static bool
is_closer(const Verdict *a, const Verdict *b)
{
	if (a->outcome != b->outcome)
		return a->outcome > b->outcome;
	if (a->outcome == OUTCOME_OFFERED)
		return a->total_cost < b->total_cost;
	return a->relation_bytes < b->relation_bytes;
}

static void
note_join(Notes *notes, const Verdict *verdict)
{
	JoinRecord *record = record_for(notes, verdict->root, verdict->rel);
	Verdict *best = verdict->partial ? &record->partial : &record->serial;

	if (is_closer(verdict, best))
		*best = *verdict;
	record->lacked_key |= verdict->outcome == OUTCOME_NO_KEY;
}

/* Where partitions are grouped one by one, each gets a verdict. */
static void
note_aggregation(Notes *notes, const Verdict *verdict)
{
	Aggregation *found = NULL;
	ListCell *cell;

	foreach(cell, notes->aggregations)
	{
		Aggregation *aggregation = lfirst(cell);

		if (aggregation->verdict.root == verdict->root &&
			aggregation->verdict.step == verdict->step &&
			aggregation->verdict.rel == verdict->rel)
			found = aggregation;
	}
	if (found == NULL)
		notes->aggregations =
			lappend(notes->aggregations, found = palloc0(sizeof(Aggregation)));
	if (verdict->outcome == OUTCOME_TAKEN)
		found->taken = true;
	else
		found->verdict = *verdict;
}

/* Keep the first outcome for each position. */
static void
note_outcome(List **outcomes, int position, Outcome outcome)
{
	while (list_length(*outcomes) <= position)
		*outcomes = lappend_int(*outcomes, OUTCOME_NONE);
	if (list_nth_int(*outcomes, position) == OUTCOME_NONE)
		lfirst_int(list_nth_cell(*outcomes, position)) = outcome;
}

static void
take_note(const Verdict *verdict)
{
	/* Ignore the statements of any function that the planner evaluates. */
	if ((verdict->root != NULL
			 ? verdict->root->planner_cxt
			 : CurrentMemoryContext) != current_notes->context)
		return;
	if (verdict->step == STEP_JOIN)
		note_join(current_notes, verdict);
	else if (verdict->step == STEP_SUBQUERY)
		note_outcome(&current_notes->refusals, verdict->plan_id - 1,
					 verdict->outcome);
	else if (verdict->step == STEP_PLAN_NODE)
		note_outcome(&current_notes->outcomes, verdict->plan_id,
					 verdict->outcome);
	else
		note_aggregation(current_notes, verdict);
}

/* Plan a query, and fill in the notes.  The planner modifies "query". */
PlannedStmt *
plan_with_verdicts(Query *query, const Statement *source, Notes *notes)
{
	HASHCTL control = {.keysize = sizeof(JoinKey),
					   .entrysize = sizeof(JoinRecord),
					   .hash = hash_key,
					   .match = compare_keys,
					   .hcxt = CurrentMemoryContext};
	Notes *outer_notes = current_notes;
	PlannedStmt *statement;

	*notes = (Notes){
		CurrentMemoryContext,
		hash_create("hashrel verdicts", 64, &control,
					HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT)};
	current_notes = notes;
	verdict_listener = take_note;
	PG_TRY();
	{
		statement = pg_plan_query(query, source->text, source->options,
								  statement_planner_arguments(source));
	}
	PG_FINALLY();
	{
		current_notes = outer_notes;
		verdict_listener = outer_notes != NULL ? take_note : NULL;
	}
	PG_END_TRY();
	if (statement->subplans != NIL)
		note_outcome(&notes->refusals, list_length(statement->subplans) - 1,
					 OUTCOME_NONE);
	return statement;
}

/*
 * The parent of a partition or other child relation, or 0.  Finishing the plan
 * has renumbered both ends of the link, but by the same amount.
 */
static int
parent_of(const PlannerInfo *root, int relid)
{
	const AppendRelInfo *link =
		root->append_rel_array != NULL ? root->append_rel_array[relid] : NULL;

	if (link == NULL)
		return 0;
	return relid + (int) link->parent_relid - (int) link->child_relid;
}

/* Add a relation to the record, with its partitions or its subquery's. */
static void
add_relation(JoinRecord *record, PlannerInfo *root, int relid, HTAB *scans)
{
	RelOptInfo *rel = root->simple_rel_array[relid];
	RangeTblEntry *entry = root->simple_rte_array[relid];
	ScanEntry *scan;

	if (rel == NULL)
		return;
	check_stack_depth();
	record->breadth++;
	scan = hash_search(scans, &entry->eref, HASH_FIND, NULL);
	if (scan != NULL)
		record->scans = bms_add_member(record->scans, scan->index);

	if (entry->inh)
	{
		for (int id = 1; id < root->simple_rel_array_size; id++)
			if (parent_of(root, id) == relid)
				add_relation(record, root, id, scans);
	}
	else if (rel->subroot != NULL)
	{
		for (int id = 1; id < rel->subroot->simple_rel_array_size; id++)
		{
			RelOptInfo *member = rel->subroot->simple_rel_array[id];

			if (member != NULL && member->reloptkind == RELOPT_BASEREL)
				add_relation(record, rel->subroot, id, scans);
		}
	}
}

static EquatedConstant *
find_or_add_constant(JoinRecord *record, const Expr *value)
{
	EquatedConstant *constant;
	ListCell *cell;

	foreach(cell, record->constants)
		if (equal(((EquatedConstant *) lfirst(cell))->value, value))
			return lfirst(cell);
	constant = palloc0(sizeof(EquatedConstant));
	constant->value = value;
	record->constants = lappend(record->constants, constant);
	return constant;
}

/*
 * If a class of equal expressions has a constant, note whose columns it fixes.
 */
static void
add_constant(JoinRecord *record, const EquivalenceClass *equals, HTAB *scans)
{
	JoinRecord equated = {0};
	const Expr *value = NULL;
	ListCell *cell;

	foreach(cell, equals->ec_members)
	{
		const EquivalenceMember *member = lfirst(cell);
		int relid;

		if (member->em_is_const)
			value = member->em_expr;
		else if (bms_get_singleton_member(
					 bms_intersect(member->em_relids, record->key.relids),
					 &relid))
			add_relation(&equated, record->key.root, relid, scans);
	}
	if (value != NULL)
	{
		EquatedConstant *constant = find_or_add_constant(record, value);

		constant->scans = bms_join(constant->scans, equated.scans);
	}
}

/* Work out which of the statement's scans belong to each record. */
void
locate_records(List *records, const PlannedStmt *statement,
			   const Bitmapset *scans)
{
	HASHCTL control = {.keysize = sizeof(Alias *),
					   .entrysize = sizeof(ScanEntry),
					   .hcxt = CurrentMemoryContext};
	HTAB *by_eref = hash_create("hashrel scans", 64, &control,
								HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	ListCell *cell;

	for (int index = -1; (index = bms_next_member(scans, index)) >= 0;)
	{
		ScanEntry *scan =
			hash_search(by_eref, &rt_fetch(index, statement->rtable)->eref,
						HASH_ENTER, NULL);

		scan->index = index;
	}
	foreach(cell, records)
	{
		JoinRecord *record = lfirst(cell);
		ListCell *equals;

		for (int id = -1; (id = bms_next_member(record->key.relids, id)) >= 0;)
			add_relation(record, record->key.root, id, by_eref);
		foreach(equals, record->key.root->eq_classes)
			if (record->lacked_key &&
				lfirst_node(EquivalenceClass, equals)->ec_has_const)
				add_constant(record, lfirst(equals), by_eref);
	}
	hash_destroy(by_eref);
}

/*
 * Take the record of the join above these scans, or return NULL.
 *
 * A join to a relation that needs no scan, such as an empty one, has the same
 * scans as the join beneath it.  So callers must ask for the lower join first,
 * and it gets the record with fewer relations.
 */
const JoinRecord *
claim_record(List *records, const Bitmapset *scans)
{
	JoinRecord *narrowest = NULL;
	ListCell *cell;

	foreach(cell, records)
	{
		JoinRecord *record = lfirst(cell);

		if (!record->claimed && bms_equal(record->scans, scans) &&
			(narrowest == NULL || record->breadth < narrowest->breadth))
			narrowest = record;
	}
	if (narrowest != NULL)
		narrowest->claimed = true;
	return narrowest;
}

/*
 * Does core still call our join hook?  Another library may have replaced it,
 * and may or may not call ours in turn, so we plan a join and see.
 */
bool
join_hook_is_active(void)
{
	Statement probe;
	Notes notes;

	statement_open(
		&probe, "SELECT FROM (VALUES (1), (2)) a, (VALUES (1), (2)) b", false);
	plan_with_verdicts(linitial(probe.queries), &probe, &notes);
	statement_close(&probe);
	return notes.records != NIL;
}
