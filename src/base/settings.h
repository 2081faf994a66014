/*
 * settings.h
 *	  The configuration parameters.
 */
#ifndef HASHREL_SETTINGS_H
#define HASHREL_SETTINGS_H

typedef enum Tracking
{
	TRACK_NOTHING,
	TRACK_TOP_LEVEL,
	TRACK_ALL
} Tracking;

/*
 * May we take part in planning the current statement?  Every planner hook asks
 * this.  It is hashrel.enabled, but false while an excluded query is planned.
 */
extern bool hashrel_enabled;

extern bool hashrel_enable_aggregate;
extern bool hashrel_enable_ranges;
extern bool hashrel_enable_scan;
extern bool hashrel_enable_setop;
extern bool hashrel_enable_sort;
extern bool hashrel_enable_window;
extern bool hashrel_force;
extern bool hashrel_enable_subqueries;
extern int hashrel_broadcast_threshold; /* kB, or -1 */
extern bool hashrel_collide_hashes;
extern int hashrel_cache_size; /* kB */
extern bool hashrel_enable_cache;
extern bool hashrel_check_cache;
extern double hashrel_trial_share;
extern int hashrel_track; /* a Tracking */

extern void settings_define(void);
extern bool settings_suspend(bool suspend);

#endif
