EXTENSION = hashrel
MODULE_big = hashrel

top := $(patsubst %/,%,$(dir $(firstword $(MAKEFILE_LIST))))
files = $(sort $(patsubst $(top)/%,%,$(wildcard $(addprefix $(top)/,$(1)))))

DATA = $(call files,sql/hashrel--*.sql)
OBJS = $(patsubst %.c,%.o,$(call files,src/*.c src/*/*.c src/*/*/*.c))
PG_CPPFLAGS = -iquote $(top)/src -MMD -MP
# Export only what the server calls, as PGXS does by itself from 16 on.
PG_CFLAGS = -fvisibility=hidden
PG_CPPFLAGS += '-DPGDLLEXPORT=__attribute__((visibility("default")))'
EXTRA_CLEAN = $(OBJS:.o=.d)

REGRESS = $(basename $(notdir $(filter-out $(DATA),$(call files,sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale
ISOLATION = $(basename $(notdir $(call files,test/isolation/specs/*.spec)))
ISOLATION_OPTS = --inputdir=$(top)/test/isolation
TAP_TESTS = $(call files,test/t/*.pl)

PG_CONFIG ?= pg_config

# The JIT never inlines a plan node, so bitcode would only make us need clang.
override with_llvm = no

# The targets of scripts/tasks.mk install what they need, PGXS included.
-include $(top)/scripts/tasks.mk
ifneq ($(filter-out $(TASKS),$(or $(MAKECMDGOALS),all)),)

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PGXS not found: install the server's development files or set PG_CONFIG)
endif
include $(PGXS)
.DEFAULT_GOAL := all

# Search the checkout for sources only: its objects may be another server's.
srcdir := $(top)
override VPATH :=
vpath %.c $(top)
vpath %.control $(top)

# Plans name the build that made them; see src/plan/registry.c.
sources = $(addprefix $(top)/,$(call files,src/*.[ch] src/*/*.[ch] src/*/*/*.[ch]))
src/plan/registry.o: $(sources)
src/plan/registry.o: override CPPFLAGS += \
	-DHASHREL_BUILD='"$(firstword $(shell cat $(sources) | cksum))"'

$(OBJS): $(top)/Makefile | object-folders
-include $(OBJS:.o=.d)

.PHONY: object-folders
object-folders:
	@$(MKDIR_P) $(sort $(dir $(OBJS)))

# Unlike PGXS's recipe, this one works as root and without the TAP modules.
prove_installcheck = PG_CONFIG='$(PG_CONFIG)' $(top)/scripts/run-tap $(PROVE_TESTS)

endif
