# The benchmark's scenes: a title made of the demo's parts with room for more draws, and the same for Vulkan.
frames_source = $(srcdir)/tests/bench/frames
frames_programs = flat heavy light
frames_title = tests/frames/eboot.bin tests/frames/assets/ripples.texture \
	$(frames_programs:%=tests/frames/shaders/%.ngg) $(frames_programs:%=tests/frames/shaders/%.pixel)
GUESTS += tests/bench/frames/guest.self
check_DATA += $(frames_title) tests/baseline
CLEANFILES += $(frames_title) tests/baseline tests/frames-build/*
NATIVE_SHADERS += tests/bench/frames/baseline.vert tests/bench/frames/baseline.frag
EXTRA_DIST += $(wildcard $(frames_source)/shaders/*)

EXTRA_PROGRAMS += tests/baseline
tests_baseline_SOURCES = tests/bench/frames/baseline.c tests/bench/frames/scenes.h tests/native/native.c

tests/bench/frames/guest.guest.o tests/frames-build/%.o: GUEST_CFLAGS += -DFRAME_SCALE=32 -ffp-contract=off
tests/bench/frames/guest.guest.o: $(demo_headers) $(frames_source)/scenes.h
tests/bench/frames/guest.pie: tests/frames-build/main.o tests/frames-build/render.o examples/demo-build/resources.guest.o

tests/frames-build/%.o: $(demo_source)/%.c $(demo_headers) $(guest_headers)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CLANG) $(GUEST_CFLAGS) -c $< -o $@

tests/frames/eboot.bin: tests/bench/frames/guest.self
tests/frames/assets/ripples.texture: examples/demo/assets/ripples.texture
tests/frames/eboot.bin tests/frames/assets/ripples.texture:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp $^ $@

frames_tools = $(frames_source)/shaders/shading.h $(shader_tools)
tests/frames/shaders/%.ngg: $(frames_source)/shaders/%.c $(demo_source)/shaders/ngg.ll $(frames_tools)
	$(build_shader)

tests/frames/shaders/%.pixel: $(frames_source)/shaders/%.c $(demo_source)/shaders/pixel.ll $(frames_tools)
	$(build_shader)

# For a GPU. On a CPU device try BENCH_FLAGS='--size 480x272 --frames 10 --groups 256'.
EXTRA_DIST += tests/bench/frames.py
.PHONY: bench bench-frames bench-parts
bench: bench-frames bench-debugger bench-libc bench-threads
bench-parts: $(frames_title) tests/baseline $(native_spirv)
bench-frames: all
	$(MAKE) bench-parts
	$(PYTHON) -B $(srcdir)/tests/bench/frames.py --json bench.json $(BENCH_FLAGS)
