libsycorax_a_SOURCES += gpu/cp/textures.c gpu/textures/describe.c gpu/textures/describe.h \
	gpu/textures/textures.c gpu/textures/textures.h
KERNELS += gpu/textures/decode.comp
