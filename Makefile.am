# One non-recursive build. Each part lists its own files in a local.mk.

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla \
	-Wwrite-strings $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(builddir) $(DEPS_CFLAGS) $(CHECK_CFLAGS)
# No contraction: host arithmetic that feeds a picture must not depend on the compiler's target.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off $(WARNINGS) $(SANITIZERS)
LDADD = libsycorax.a $(DEPS_LIBS) -lZydis -ldl -lm
TEST_LDADD = tests/libsupport.a $(LDADD) $(CHECK_LIBS)

noinst_LIBRARIES = libsycorax.a
libsycorax_a_SOURCES =
check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = tests/support/main.c tests/support/suite.h
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
check_DATA =
noinst_DATA =
SCRIPT_TESTS =
TESTS = $(check_PROGRAMS) $(SCRIPT_TESTS)
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(PYTHON) -B
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
dist_doc_DATA = README.md
EXTRA_DIST = bootstrap tests/support/harness.py $(SCRIPT_TESTS) $(GLSL_FILES) $(wildcard $(srcdir)/docs/*)

# Tests find built files under SYX_BUILD and checked-in ones under SYX_SOURCE.
AM_TESTS_ENVIRONMENT = export SYX_BUILD='$(abs_builddir)' SYX_SOURCE='$(abs_srcdir)' \
	PYTHONPATH='$(abs_srcdir)/tests/support' XDG_CACHE_HOME='$(abs_builddir)/tests/cache' \
	MESA_SHADER_CACHE_DIR="$${MESA_SHADER_CACHE_DIR:-$(abs_builddir)/tests/cache/mesa}";
clean-local:
	rm -rf tests/cache

# These spend minutes in the driver's compiler, or in starting hundreds of processes.
SLOW_TESTS = tests/coverage_test tests/demo_test tests/image_ops_test tests/shader_memory_test \
	tests/capture/capture_test.py tests/host/host_test.py tests/host/install_test.py \
	tests/suite/cluster_test.py tests/suite/suite_test.py
.PHONY: check-quick
check-quick:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(filter-out $(SLOW_TESTS),$(TESTS))'

# GLSL becomes a list of SPIR-V words that a C file includes.
GLSL_FILES =
GLSL_FLAGS = --quiet --target-env vulkan1.2 -I$(srcdir) -x

include tests/guests/local.mk
include core/base/local.mk
include core/image/local.mk
include core/memory/local.mk
include core/loader/local.mk
include core/cpu/local.mk
include core/sched/local.mk
include core/fs/local.mk
include shader/isa/local.mk
include shader/interp/local.mk
include shader/runtime/local.mk
include shader/local.mk
include gpu/device/local.mk
include gpu/memory/local.mk
include gpu/local.mk
include tests/scenes/local.mk
include tests/native/local.mk
include hle/local.mk
include hle/kernel/local.mk
include hle/libc/local.mk
include hle/services/local.mk
include hle/agc/local.mk
include hle/videoout/local.mk
include cli/local.mk
include examples/local.mk
include tests/capture/local.mk
include tests/bench/frames/local.mk
include tests/bench/engine/local.mk
include tests/bench/kernels/local.mk
include tests/host/local.mk
include tests/fuzz/local.mk
include man/local.mk
include packaging/local.mk
