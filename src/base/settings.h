/*
 * settings.h
 *	  The configuration parameters.
 */
#ifndef HASHREL_SETTINGS_H
#define HASHREL_SETTINGS_H

extern bool hashrel_enabled;
extern bool hashrel_force;
extern int hashrel_broadcast_threshold; /* kB, or -1 */
extern bool hashrel_collide_hashes;

extern void settings_define(void);

#endif
