/*
 * verdicts.c
 *	  Planning a statement while taking note of what became of each join.
 *
 * A plan does not say which join relation a node was made for.  But its range
 * table shares each entry's "eref" with the planner's, so we can tell which
 * scans belong to a join relation, and look for the node above just those.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "parser/parsetree.h"
#include "tcop/tcopprot.h"
#include "utils/hsearch.h"

#include "inspect/verdicts.h"

typedef struct Notes
{
	MemoryContext context;
	HTAB *by_key;
	List *records;
	List *refusals;
} Notes;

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
	/* Under GEQO the current context does not last. */
	MemoryContext caller = MemoryContextSwitchTo(notes->context);
	JoinKey key = {root, NULL};
	JoinRecord *record;
	bool found;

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
take_note(PlannerInfo *root, RelOptInfo *joinrel, const Verdict *verdict)
{
	JoinRecord *record;
	Verdict *best;

	/* A function that the planner evaluates may plan, and free, its own. */
	if (root->planner_cxt != current_notes->context)
		return;

	record = record_for(current_notes, root, joinrel);
	best = verdict->partial ? &record->partial : &record->serial;
	if (is_closer(verdict, best))
		*best = *verdict;
	record->lacked_key |= verdict->outcome == OUTCOME_NO_KEY;
}

static void
note_refusal(PlannerInfo *root, int plan_id, Refusal refusal)
{
	Notes *notes = current_notes;

	if (root->planner_cxt != notes->context)
		return;
	while (list_length(notes->refusals) < plan_id)
		notes->refusals = lappend_int(notes->refusals, REFUSAL_NONE);
	lfirst_int(list_nth_cell(notes->refusals, plan_id - 1)) = refusal;
}

/* "*refusals" receives a Refusal for each of the statement's subplans. */
PlannedStmt *
plan_with_verdicts(Query *query, const Statement *source, List **records,
				   List **refusals)
{
	HASHCTL control = {.keysize = sizeof(JoinKey),
					   .entrysize = sizeof(JoinRecord),
					   .hash = hash_key,
					   .match = compare_keys,
					   .hcxt = CurrentMemoryContext};
	Notes notes = {
		CurrentMemoryContext,
		hash_create("hashrel verdicts", 64, &control,
					HASH_ELEM | HASH_FUNCTION | HASH_COMPARE | HASH_CONTEXT)};
	Notes *outer_notes = current_notes;
	PlannedStmt *statement;

	current_notes = &notes;
	verdict_listener = take_note;
	refusal_listener = note_refusal;
	PG_TRY();
	{
		statement = pg_plan_query(query, source->text, source->options,
								  statement_planner_arguments(source));
	}
	PG_FINALLY();
	{
		current_notes = outer_notes;
		verdict_listener = outer_notes != NULL ? take_note : NULL;
		refusal_listener = outer_notes != NULL ? note_refusal : NULL;
	}
	PG_END_TRY();
	*records = notes.records;
	while (list_length(notes.refusals) < list_length(statement->subplans))
		notes.refusals = lappend_int(notes.refusals, REFUSAL_NONE);
	*refusals = notes.refusals;
	return statement;
}

/* The finished plan has shifted both ends of each link by the same amount. */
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

		for (int id = -1; (id = bms_next_member(record->key.relids, id)) >= 0;)
			add_relation(record, record->key.root, id, by_eref);
	}
	hash_destroy(by_eref);
}

/*
 * The record of the join above these scans, or NULL.  A join to something that
 * needs no scan has the scans of the join beneath it, so ask for that first.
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

/* The hook's value cannot tell: whoever replaced it may or may not call us. */
bool
join_hook_is_active(void)
{
	Statement probe;
	List *records;
	List *refusals;

	statement_open(
		&probe, "SELECT FROM (VALUES (1), (2)) a, (VALUES (1), (2)) b", false);
	plan_with_verdicts(linitial(probe.queries), &probe, &records, &refusals);
	statement_close(&probe);
	return records != NIL;
}
