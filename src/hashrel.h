/*
 * hashrel.h
 *	  The settings.
 */
#ifndef HASHREL_H
#define HASHREL_H

extern bool hashrel_enabled;
extern bool hashrel_force;
extern int hashrel_broadcast_threshold; /* kB, or -1 */
extern bool hashrel_collide_hashes;

#endif
