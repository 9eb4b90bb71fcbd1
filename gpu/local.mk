libsycorax_a_SOURCES += gpu/context.c gpu/context.h gpu/gpu.c gpu/gpu.h \
	gpu/programs/builder.c gpu/programs/builder.h gpu/programs/cache.c gpu/programs/cache.h \
	gpu/programs/programs.c gpu/programs/programs.h gpu/cp/shaders.c \
	gpu/cp/dispatch.c gpu/cp/draw.c gpu/cp/limits.c gpu/cp/limits.h gpu/cp/packets.h gpu/cp/viewport.c \
	gpu/cp/pipeline.h gpu/cp/processor.c gpu/cp/processor.h gpu/cp/registers.c gpu/cp/registers.h \
	gpu/cp/registers.def gpu/cp/work.c gpu/cp/work.h \
	gpu/cp/flow.c gpu/cp/hull.c gpu/cp/indirect.c gpu/cp/ngg.c gpu/cp/queues.c gpu/cp/queues.h gpu/cp/transfer.c \
	gpu/geometry/assemble.c gpu/geometry/assemble.h gpu/geometry/tessellator.c gpu/geometry/tessellator.h \
	gpu/cp/state.c gpu/cp/sync.c gpu/raster/batch.h gpu/raster/rasteriser.c \
	gpu/raster/rasteriser.h gpu/surface/scanout.c gpu/surface/scanout.h gpu/surface/untile.c gpu/surface/untile.h

KERNELS = gpu/geometry/setup.comp gpu/surface/scanout.comp
KERNEL_INCLUDES = gpu/kernel.glsl gpu/geometry/clip.glsl gpu/geometry/shapes.glsl

include gpu/raster/local.mk
include gpu/textures/local.mk
include gpu/capture/local.mk
include gpu/inspect/local.mk

GLSL_FILES += shader/runtime/batch.glsl shader/runtime/batch.h shader/runtime/ngg.glsl shader/runtime/pixel.glsl
BUILT_SOURCES += $(KERNELS:.comp=.inc)
EXTRA_DIST += $(KERNELS) $(KERNEL_INCLUDES)

gpu/%.inc: gpu/%.comp $(KERNEL_INCLUDES) $(GLSL_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) $(GLSL_FLAGS) -o $@ $<

# The disk cache is keyed on the recompiler's source, so that no version number has to be remembered.
recompiler_sources = $(filter shader/% gpu/programs/%,$(libsycorax_a_SOURCES)) shader/runtime/library.inc
BUILT_SOURCES += gpu/programs/version.inc
gpu/programs/version.inc: $(recompiler_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $^ | sha256sum | sed 's/ .*/"/; s/^/"/' >$@

GPU_CODE += tests/gpu/ancillary.bin tests/gpu/depth.bin tests/gpu/helpers.bin \
	tests/gpu/discard.bin tests/gpu/given.bin tests/gpu/groups.bin tests/gpu/half64.bin tests/gpu/inputs.bin \
	tests/gpu/plain.bin tests/gpu/sample.bin tests/gpu/storing64.bin tests/gpu/vertex64.bin
EXTRA_DIST += tests/gpu/interpolate.inc
tests_libsupport_a_SOURCES += tests/gpu/canvas.c tests/gpu/canvas.h tests/gpu/reference.c tests/gpu/reference.h \
	tests/gpu/rig.c tests/gpu/rig.h
check_PROGRAMS += tests/batches_test tests/commands_test tests/coverage_test tests/decoded_test tests/draw_test \
	tests/programs_test
tests_batches_test_SOURCES = tests/gpu/batches_test.c
tests_batches_test_LDADD = $(TEST_LDADD)
tests_decoded_test_SOURCES = tests/gpu/decoded_test.c
tests_decoded_test_LDADD = $(TEST_LDADD)
tests_commands_test_SOURCES = tests/gpu/commands_test.c
tests_commands_test_LDADD = $(TEST_LDADD)
tests_coverage_test_SOURCES = tests/gpu/coverage_test.c
tests_coverage_test_LDADD = $(TEST_LDADD)
tests_programs_test_SOURCES = tests/gpu/programs_test.c
tests_programs_test_LDADD = $(TEST_LDADD)
tests_draw_test_SOURCES = tests/gpu/draw_test.c
tests_draw_test_LDADD = $(TEST_LDADD)
