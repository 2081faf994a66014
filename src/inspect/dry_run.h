/*
 * dry_run.h
 *	  Doing something with hashrel off or on, and then undoing it.
 */
#ifndef HASHREL_DRY_RUN_H
#define HASHREL_DRY_RUN_H

extern ErrorData *dry_run(bool with_hashrel, void (*action)(void *argument),
						  void *argument);

#endif
