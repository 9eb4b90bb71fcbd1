libsycorax_a_SOURCES += shader/runtime/abi.h shader/runtime/blocks.c shader/runtime/formats.c shader/runtime/formats.h \
	shader/runtime/runtime.c shader/runtime/runtime.h shader/runtime/swizzle.c shader/runtime/swizzle.h \
	shader/runtime/tables.h shader/runtime/tiling.c \
	shader/runtime/tiling.h

GLSL_FILES += shader/runtime/abi.h shader/runtime/common.glsl shader/runtime/format.glsl \
	shader/runtime/image.glsl shader/runtime/sample.glsl shader/runtime/tables.h shader/runtime/tiling.glsl \
	shader/runtime/typed.glsl shader/runtime/cube.glsl shader/runtime/filter.glsl shader/runtime/ray.glsl \
	shader/runtime/texel.glsl shader/runtime/blocks.glsl shader/runtime/decoded.glsl shader/runtime/decoded.h

BUILT_SOURCES += shader/runtime/library.inc
EXTRA_DIST += shader/runtime/library.comp tools/split_library.py
CLEANFILES += shader/runtime/library.spv

shader/runtime/library.spv: shader/runtime/library.comp $(GLSL_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) $(filter-out -x,$(GLSL_FLAGS)) --keep-uncalled -o $@ \
		$(srcdir)/shader/runtime/library.comp

shader/runtime/library.inc: shader/runtime/library.spv shader/ir/functions.def tools/split_library.py
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/tools/split_library.py shader/runtime/library.spv \
		$(srcdir)/shader/ir/functions.def $@

check_PROGRAMS += tests/texture_test
tests_texture_test_SOURCES = tests/runtime/model.c tests/runtime/model.h tests/runtime/probe.h \
	tests/runtime/texture_test.c
tests_texture_test_LDADD = $(TEST_LDADD)
BUILT_SOURCES += tests/runtime/probe.inc
EXTRA_DIST += tests/runtime/probe.comp tests/runtime/addrlib.txt

tests/runtime/probe.inc: tests/runtime/probe.comp tests/runtime/probe.h $(GLSL_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) $(GLSL_FLAGS) -o $@ $(srcdir)/tests/runtime/probe.comp

check_PROGRAMS += tests/image_ops_test
tests_image_ops_test_SOURCES = tests/images/image_ops_test.c tests/images/known.c tests/images/random.c \
	tests/images/rig.c tests/images/rig.h
tests_image_ops_test_LDADD = $(TEST_LDADD)
GPU_CODE += tests/images/layers.bin tests/images/slots.bin tests/images/tables.bin
