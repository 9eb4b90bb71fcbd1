libsycorax_a_SOURCES += shader/shader.c shader/shader.h shader/ir/build.h shader/ir/functions.def \
	shader/ir/ir.c shader/ir/ir.h shader/ir/ops.def shader/ir/scope.c shader/ir/ssa.c shader/ir/ssa.h \
	shader/ir/structure.c shader/ir/table.c shader/ir/table.h shader/ir/validate.c shader/opt/dead.c shader/opt/fences.c shader/opt/masks.c \
	shader/opt/evaluate.c shader/opt/one_lane.c shader/opt/opt.h shader/opt/phis.c shader/opt/selects.c \
	shader/opt/simplify.c shader/opt/textures.c shader/trace.h shader/spirv/emit.c shader/spirv/emit.h shader/spirv/emitter.h \
	shader/spirv/library.c shader/spirv/library.h \
	shader/spirv/module.c shader/spirv/module.h shader/spirv/nodes.c shader/translate/access.c \
	shader/translate/compare.c shader/translate/float.c shader/translate/flow.c shader/translate/flow.h \
	shader/translate/image.c shader/translate/integer.c shader/translate/lanes.c shader/translate/lds.c \
	shader/translate/memory.c shader/translate/memory.h shader/translate/mode.c shader/translate/mode.h \
	shader/translate/number.c shader/translate/number.h shader/translate/order.c shader/translate/skips.c shader/translate/exit.c \
	shader/translate/pointers.c \
	shader/translate/pointers.h shader/translate/targets.c shader/translate/targets.h \
	shader/translate/registers.c shader/translate/scalar.c \
	shader/translate/scalar_memory.c shader/translate/pixel.c shader/translate/stages.c shader/translate/translate.c \
	shader/translate/translate.h shader/translate/translator.h shader/translate/vector.c \
	shader/translate/vector.h

GLSL_FILES += shader/runtime/double.glsl shader/runtime/two_over_pi.h
GLSL_FILES += shader/runtime/access.glsl shader/runtime/alu.glsl shader/runtime/atomics.h \
	shader/runtime/wave.glsl

check_PROGRAMS += tests/structure_test tests/compile_test tests/execute_test tests/shader_memory_test
shader_test_support = tests/shader/support.c tests/shader/support.h
tests_structure_test_SOURCES = tests/shader/structure_test.c
tests_structure_test_LDADD = $(TEST_LDADD)
tests_compile_test_SOURCES = tests/shader/compile_test.c $(shader_test_support)
tests_compile_test_LDADD = $(TEST_LDADD)
tests_execute_test_SOURCES = tests/shader/execute_test.c $(shader_test_support)
tests_execute_test_LDADD = $(TEST_LDADD)
tests_shader_memory_test_SOURCES = tests/shader/memory_test.c $(shader_test_support)
tests_shader_memory_test_LDADD = $(TEST_LDADD)

shader_test_includes = tests/shader/checks.inc tests/shader/phases.inc tests/shader/wave.inc
shader_test_code = tests/shader/failing.bin tests/shader/faults.bin tests/shader/float.bin \
	tests/shader/integer.bin tests/shader/ngg64.bin tests/shader/phases32.bin tests/shader/phases64.bin \
	tests/shader/pixel.bin tests/shader/scalar.bin tests/shader/wave32.bin tests/shader/wave64.bin \
	tests/shader/jumps.bin tests/shader/pointers.bin \
	tests/shader/large.bin tests/shader/memory.bin tests/shader/merged64.bin \
	tests/shader/exchange64.bin tests/shader/patterns64.bin tests/shader/recursion.bin
GPU_CODE += $(shader_test_code)
EXTRA_DIST += $(shader_test_includes)
$(shader_test_code): $(shader_test_includes)

# The shader jobs are kept outside the project: `make bench SHADER_JOBS=DIR` adds the recompiler's figures.
EXTRA_DIST += tests/bench/compile.py tests/bench/rival.py
.PHONY: bench-compile
bench: bench-compile
bench-compile: all
	$(if $(SHADER_JOBS),$(PYTHON) $(srcdir)/tests/bench/compile.py ./sycorax $(SHADER_JOBS))
	$(if $(RIVAL),$(PYTHON) $(srcdir)/tests/bench/rival.py ./sycorax $(SHADER_JOBS) $(RIVAL),\
		@echo "another recompiler: not run, as RIVAL names none")
