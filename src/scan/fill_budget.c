/*
 * fill_budget.c
 *	  How much time a scan may spend on filling the column cache.
 *
 * Filling is paid for in advance.  Scans put a little of their time, and most
 * of what the cache has saved them, into a fund that all of them share.  So
 * fills that turn out useless cost a small share of the total.
 *
 * A single statement must not lose much either.  It may spend a little of its
 * own expected time, and what it has saved.  For the sake of small tables, its
 * first fill may take as long as batches gain over core's scan.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "rules/demand.h"
#include "scan/fill_budget.h"

#define SHARE_OF_OWN_TIME 0.1
#define SHARE_OF_CACHED_PAGE 0.7
#define SHARE_FOR_FIRST_FILL 0.5

#define NS_PER_COST 600.0
#define READ_PAGE_NS 1100.0
#define READ_ROW_NS 10.0
#define READ_DATUM_NS 3.0
#define READ_REFERENCE_NS 12.0
#define ENCODE_DATUM_NS 8.0
#define ENCODE_ENTRY_NS 25.0
#define ENCODE_BYTE_NS 1.0

/* About the least that a value takes in a segment. */
#define BYTES_PER_VALUE 2

/* What the scans of one call of the executor have saved and spent here. */
typedef struct Account
{
	uint64 call;
	double saved;
	double spent;
} Account;

static Account *
current_account(void)
{
	static Account account;

	if (account.call != current_call.number)
		account = (Account){current_call.number};
	return &account;
}

/* "attributes" are those that the scan reads. */
FillBudget
fill_budget_for_scan(const ScanState *node, const Bitmapset *attributes,
					 bool is_parallel)
{
	Relation table = node->ss_currentRelation;
	const FormData_pg_class *sizes = table->rd_rel;
	FillBudget budget = {.rows_per_page = MaxHeapTuplesPerPage,
						 .is_unlimited = hashrel_force};
	double row_time = READ_ROW_NS;

	if (sizes->relpages > 0)
		budget.rows_per_page = Min(Max(sizes->reltuples / sizes->relpages, 1),
								   MaxHeapTuplesPerPage);
	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;)
		row_time += TupleDescAttr(RelationGetDescr(table), a)->attbyval
						? READ_DATUM_NS
						: READ_REFERENCE_NS;
	budget.read_time = READ_PAGE_NS + budget.rows_per_page * row_time;
	budget.statement_time =
		Max(node->ps.state->es_plannedstmt->planTree->total_cost * NS_PER_COST,
			sizes->relpages * budget.read_time) /
		(is_parallel ? 2 : 1);
	return budget;
}

/* Call this for the pages of each range. */
void
fill_budget_earn(FillBudget *budget, int heap_pages, int cached_pages)
{
	double saved = cached_pages * budget->read_time * SHARE_OF_CACHED_PAGE;

	current_account()->saved += saved;
	budget->earned +=
		saved + heap_pages * budget->read_time * SHARE_OF_OWN_TIME;
}

static double
time_to_encode_row(Relation table, const Bitmapset *attributes)
{
	double time = 0;

	for (int a = -1; (a = bms_next_member(attributes, a)) >= 0;)
		time +=
			TupleDescAttr(RelationGetDescr(table), a)->attbyval
				? ENCODE_DATUM_NS
				: ENCODE_ENTRY_NS +
					  ENCODE_BYTE_NS * get_attavgwidth(RelationGetRelid(table),
													   (AttrNumber) (a + 1));
	return time;
}

/*
 * May these columns of so many pages be cached now?  If so, that is paid for.
 */
bool
fill_budget_spend(FillBudget *budget, CacheUser *user, Relation table,
				  const Bitmapset *attributes, int npages)
{
	Account *account = current_account();
	const double rows = npages * budget->rows_per_page;
	double time;

	if (budget->is_exhausted || budget->is_unlimited)
		return !budget->is_exhausted;
	time = rows * time_to_encode_row(table, attributes);
	if (account->spent + time >
		account->saved + budget->statement_time * (account->spent == 0
													   ? SHARE_FOR_FIRST_FILL
													   : SHARE_OF_OWN_TIME))
		return false;
	cache_deposit(user, budget->earned);
	budget->earned = 0;
	if (!cache_withdraw(user, time))
		return false;
	budget->is_exhausted = !cache_make_room(
		user, (Size) rows * bms_num_members(attributes) * BYTES_PER_VALUE);
	if (budget->is_exhausted)
		budget->earned = time;
	else
		account->spent += time;
	return !budget->is_exhausted;
}
