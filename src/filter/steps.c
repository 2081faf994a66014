/*
 * steps.c
 *	  The order in which a sieve runs its conditions and runtime filters.
 *
 * Steps begin in the plan's order, and count the rows that they see and pass.
 * Now and then they are sorted by what they cost for each row that they remove,
 * and a runtime filter that removes little is paused.
 */
#include "postgres.h"

#include "filter/steps.h"
#include "rules/infallible.h"

/* A runtime filter that passes more is paused, twice as long each time. */
#define USELESS_PASS_RATE 0.8
#define SHORTEST_PAUSE 2
#define LONGEST_PAUSE 128

static double
cost_per_row_removed(const Step *step)
{
	return step->cost * (step->seen + 2) / (step->seen - step->passed + 1);
}

static int
compare_positions(const ListCell *a, const ListCell *b)
{
	return ((Step *) lfirst(a))->position - ((Step *) lfirst(b))->position;
}

/* Put the steps back in the plan's order, in place. */
void
steps_restore_order(List *steps)
{
	list_sort(steps, compare_positions);
}

/* May the step run ahead of a condition that precedes it in the plan? */
static bool
may_overtake(Step *step, bool conditions_may_move)
{
	if (step->filter != NULL)
		return true;
	if (!step->is_judged)
		step->is_leakproof = expression_is_leakproof((Node *) step->condition);
	step->is_judged = true;
	return step->is_leakproof && conditions_may_move;
}

/* Fill each place with the best of the steps that may go there. */
static void
sort_steps(List *steps, bool conditions_may_move)
{
	steps_restore_order(steps);
	for (int place = 0; place < list_length(steps); place++)
	{
		ListCell *cells = list_nth_cell(steps, place);
		int best = 0;
		Step *chosen;

		for (int n = 1; place + n < list_length(steps); n++)
			if (cost_per_row_removed(lfirst(&cells[n])) <
					cost_per_row_removed(lfirst(&cells[best])) &&
				may_overtake(lfirst(&cells[n]), conditions_may_move))
				best = n;
		chosen = lfirst(&cells[best]);
		memmove(cells + 1, cells, best * sizeof(ListCell));
		lfirst(cells) = chosen;
	}
}

/*
 * Pause or resume runtime filters, and sort the steps by their recent counts.
 * Pass false while a condition has an operand that may yet fail.
 */
void
steps_review(List *steps, bool conditions_may_move)
{
	ListCell *cell;

	foreach(cell, steps)
	{
		Step *step = lfirst(cell);

		if (step->paused > 0)
			step->paused--;
		else if (step->filter != NULL &&
				 step->passed > step->seen * USELESS_PASS_RATE)
		{
			step->paused = Max(step->next_pause, SHORTEST_PAUSE);
			step->next_pause = Min(step->paused * 2, LONGEST_PAUSE);
		}
		if (step->paused == 0)
		{
			step->seen /= 4;
			step->passed /= 4;
		}
	}
	sort_steps(steps, conditions_may_move);
}
