# The engine example's baseline: the same passes, written for Vulkan's graphics pipeline.
engine_baseline_source = $(srcdir)/tests/bench/engine
engine_baseline_includes = $(wildcard $(engine_baseline_source)/shaders/*.glsl)
engine_baseline_shaders = $(addprefix tests/bench/engine/shaders/,blur.frag fire.comp light.comp screen.vert \
	spark.vert spark.frag stone.vert stone.frag terrain.vert terrain.tesc terrain.tese terrain.frag tone.frag)
NATIVE_SHADERS += $(engine_baseline_shaders)
engine_baseline_spirv = $(engine_baseline_shaders:=.spv)
$(engine_baseline_spirv): $(engine_baseline_includes)

EXTRA_PROGRAMS += tests/engine_baseline
tests_engine_baseline_SOURCES = tests/bench/engine/main.c tests/bench/engine/camera.h \
	tests/bench/engine/passes.c tests/bench/engine/passes.h tests/bench/engine/scene.c \
	tests/bench/engine/scene.h tests/native/native.c
tests_engine_baseline_LDADD = tests/bench/engine/camera.o $(LDADD)

# The guest's vector types need clang.
tests/bench/engine/camera.o: tests/bench/engine/camera.c tests/bench/engine/camera.h $(engine_headers) $(demo_headers)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CLANG) $(NATIVE_CFLAGS) -c $< -o $@

check_DATA += tests/engine_baseline
CLEANFILES += tests/engine_baseline tests/bench/engine/camera.o
EXTRA_DIST += tests/bench/engine/camera.c $(engine_baseline_includes)
bench-parts: tests/engine_baseline
