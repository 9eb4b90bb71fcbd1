libsycorax_a_SOURCES += core/base/alloc.c core/base/alloc.h core/base/bits.h core/base/cores.h core/base/error.c \
	core/base/error.h core/base/file.c core/base/file.h core/base/json.c core/base/json.h \
	core/base/log.c core/base/log.h core/base/profile.c core/base/profile.h \
	core/base/selection.c core/base/selection.h core/base/words.c core/base/words.h
