/*
 * seal_team.c
 *	  Sharing the work of sealing among the participants of a parallel join.
 *
 * One participant, the sealer, runs relation_seal() just as a serial join
 * does: it makes every decision and every allocation.  Each pass over the
 * records or the index is a step, which it announces to the team.  Everyone
 * then claims the step's tasks one by one, and the sealer goes on when all
 * have been completed.
 *
 * A task works on one region of the index (see regions.c), which no other
 * task touches meanwhile.  So the loops are those of a serial join, with no
 * locks or atomic operations, and the mutex makes one step's writes visible
 * to the next.
 *
 * The sealer waits only for tasks that are being worked on, and a task waits
 * for nothing.  A helper may therefore arrive at any time, or never.
 */
#include "postgres.h"

#include "relation/builder.h"

/* Set up a team in shared memory, before any participant can use it. */
void
seal_team_init(SealTeam *team)
{
	ConditionVariableInit(&team->progress);
	SpinLockInit(&team->mutex);
	team->nmembers = team->ntasks = team->nclaimed = team->ncompleted = 0;
	team->dismissed = false;
}

/* The wait event HashrelSeal, which is registered on first use. */
uint32
seal_wait_event(void)
{
	static uint32 event;

	if (event == 0)
		event = WaitEventExtensionNew("HashrelSeal");
	return event;
}

static void
run_task(Builder *builder, SealStep step, int task)
{
	switch (step)
	{
		case STEP_SURVEY:
			task_survey(builder, task);
			break;
		case STEP_SORT_CHUNKS:
			task_sort_chunks(builder, task);
			break;
		case STEP_CLEAR:
			task_clear(builder, task);
			break;
		case STEP_SET_BITS:
			task_set_bits(builder, task);
			break;
		case STEP_RANK:
			task_rank(builder, task);
			break;
		case STEP_INSERT_EVEN:
		case STEP_INSERT_ODD:
			if ((task % 2 == 1) == (step == STEP_INSERT_ODD))
				task_insert(builder, task);
			break;
		case STEP_COUNT_ROWS:
			task_count_rows(builder, task);
			break;
		case STEP_SUM_COUNTS:
			task_sum_counts(builder, task);
			break;
		case STEP_ACCUMULATE:
			task_accumulate(builder, task);
			break;
		case STEP_PLACE_ROWS:
			task_place_rows(builder, task);
			break;
		case STEP_BLOOM:
			task_bloom(builder, task);
			break;
	}
}

/* Claim and run one task.  Returns false if none is left to claim. */
static bool
work_on_task(Builder *builder)
{
	SealTeam *team = builder->team;
	SealStep step;
	int task = -1;
	bool step_is_complete;

	SpinLockAcquire(&team->mutex);
	step = team->step;
	if (team->nclaimed < team->ntasks)
		task = team->nclaimed++;
	SpinLockRelease(&team->mutex);
	if (task < 0)
		return false;

	ConditionVariableCancelSleep();
	run_task(builder, step, task);

	SpinLockAcquire(&team->mutex);
	Assert(team->step == step && team->ncompleted < team->nclaimed);
	step_is_complete = ++team->ncompleted == team->ntasks;
	SpinLockRelease(&team->mutex);
	if (step_is_complete)
		ConditionVariableBroadcast(&team->progress);
	return true;
}

/* Work until the step is complete or, in a helper, the team is dismissed. */
static void
work(Builder *builder, bool is_sealer)
{
	SealTeam *team = builder->team;

	for (;;)
	{
		bool done;

		if (work_on_task(builder))
			continue;
		SpinLockAcquire(&team->mutex);
		done = is_sealer ? team->ncompleted == team->ntasks : team->dismissed;
		SpinLockRelease(&team->mutex);
		if (done)
			break;
		ConditionVariableSleep(&team->progress, seal_wait_event());
	}
	ConditionVariableCancelSleep();
}

/* In the sealer: have all tasks of a step done. */
void
builder_run_step(Builder *builder, SealStep step)
{
	SealTeam *team = builder->team;
	instr_time start;
	instr_time end;

	if (builder->plan->nregions == 1)
	{
		run_task(builder, step, 0);
		return;
	}

	INSTR_TIME_SET_CURRENT(start);
	SpinLockAcquire(&team->mutex);
	Assert(team->ncompleted == team->ntasks && !team->dismissed);
	team->step = step;
	team->ntasks = builder->plan->nregions;
	team->nclaimed = team->ncompleted = 0;
	SpinLockRelease(&team->mutex);
	ConditionVariableBroadcast(&team->progress);
	work(builder, true);
	INSTR_TIME_SET_CURRENT(end);
	INSTR_TIME_ACCUM_DIFF(builder->shared_time, end, start);
}

/* In any other participant: run tasks until the sealer dismisses the team. */
void
seal_team_help(SealTeam *team, HashedRelation *relation,
			   const RelationSpec *spec, const Arena *arena)
{
	Builder builder;

	builder_begin(&builder, relation, spec, arena, team, &team->plan);
	work(&builder, false);
	builder_end(&builder);
}

/* The sealer must call this, whether or not it has sealed anything. */
void
seal_team_dismiss(SealTeam *team)
{
	SpinLockAcquire(&team->mutex);
	Assert(team->ncompleted == team->ntasks);
	team->dismissed = true;
	SpinLockRelease(&team->mutex);
	ConditionVariableBroadcast(&team->progress);
}
