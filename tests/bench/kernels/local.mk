# Each kernel of the compute benchmark: raw code for both wave sizes, and SPIR-V from GLSL.
kernels_source = $(srcdir)/tests/bench/kernels
kernel_stems = $(addprefix tests/kernels-build/,polynomial hash stream chase scan matrix collatz)
kernels_code = $(kernel_stems:=.wave32) $(kernel_stems:=.wave64) $(kernel_stems:=.spv)
check_DATA += $(kernels_code)
CLEANFILES += tests/kernels-build/*
EXTRA_DIST += tests/bench/kernels/algorithms.h tests/bench/kernels/guest.c tests/bench/kernels/native.comp

check_PROGRAMS += tests/kernels_test
tests_kernels_test_SOURCES = tests/bench/kernels/kernels_test.c
tests_kernels_test_LDADD = $(TEST_LDADD)
bench-parts: tests/kernels_test$(EXEEXT) $(kernels_code)

kernel_wave = $(if $(filter %64,$@),-mwavefrontsize64)
kernel_parts = $(kernels_source)/guest.c $(demo_source)/shaders/compute.ll $(kernels_source)/algorithms.h
build_kernel = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CLANG) $(SHADER_CFLAGS) $(kernel_wave) -DKERNEL=$* -emit-llvm -c $< -o $@.c.bc && \
	$(LLVM_LINK) --only-needed --internalize $(word 2,$^) $@.c.bc -o $@.bc && \
	$(CLANG) $(SHADER_TARGET) $(kernel_wave) -c $@.bc -o $@.o && $(LLVM_OBJCOPY) -O binary -j .text $@.o $@

tests/kernels-build/%.wave32: $(kernel_parts)
	$(build_kernel)

tests/kernels-build/%.wave64: $(kernel_parts)
	$(build_kernel)

tests/kernels-build/%.spv: $(kernels_source)/native.comp $(kernels_source)/algorithms.h $(GLSL_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GLSLANG) $(filter-out -x,$(GLSL_FLAGS)) -DKERNEL=$* -o $@ $<
