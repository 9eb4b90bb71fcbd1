libsycorax_a_SOURCES += gpu/memory/access.c gpu/memory/history.c gpu/memory/history.h \
	 gpu/memory/mirror.c gpu/memory/mirror.h gpu/memory/publish.c \
	gpu/memory/snapshot.c gpu/memory/status.c gpu/memory/state.h gpu/memory/storage.c gpu/memory/storage.h gpu/memory/table.c \
	gpu/memory/table.h shader/runtime/page_table.h
GLSL_FILES += shader/runtime/memory.glsl shader/runtime/page_table.h

check_PROGRAMS += tests/mirror_test
tests_mirror_test_SOURCES = tests/memory/mirror_test.c
tests_mirror_test_LDADD = $(TEST_LDADD)
BUILT_SOURCES += tests/memory/probe.inc
EXTRA_DIST += tests/memory/probe.comp

tests/memory/probe.inc: tests/memory/probe.comp $(GLSL_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) $(GLSL_FLAGS) -o $@ $(srcdir)/tests/memory/probe.comp
