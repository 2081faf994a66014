/*
 * not_in.h
 *	  Offering a null-aware anti join in the place of a NOT IN.
 */
#ifndef HASHREL_NOT_IN_H
#define HASHREL_NOT_IN_H

extern void not_in_install_hook(void);

#endif
