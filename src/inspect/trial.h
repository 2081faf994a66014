/*
 * trial.h
 *	  Doing something with hashrel off or on, and then undoing it.
 */
#ifndef HASHREL_TRIAL_H
#define HASHREL_TRIAL_H

extern ErrorData *run_trial(bool with_hashrel, void (*action)(void *argument),
							void *argument);

#endif
