\echo Use "CREATE EXTENSION hashrel" to load this file. \quit

LOAD 'MODULE_PATHNAME';
