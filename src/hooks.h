/*
 * hooks.h
 *	  All of core's hooks that hashrel uses.
 */
#ifndef HASHREL_HOOKS_H
#define HASHREL_HOOKS_H

extern void hooks_install(void);

#endif
