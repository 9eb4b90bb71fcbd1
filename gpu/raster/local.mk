# From coverage to the targets.
libsycorax_a_SOURCES += gpu/cp/colour.c gpu/cp/depth.c gpu/cp/pixel.c gpu/cp/samples.c gpu/raster/passes.c \
	gpu/raster/plan.c gpu/raster/plan.h \
	gpu/surface/metadata.c gpu/surface/metadata.h gpu/surface/surface.c gpu/surface/surface.h
KERNELS += gpu/raster/cover.comp gpu/raster/expand.comp gpu/raster/late.comp gpu/raster/list.comp gpu/raster/merge.comp gpu/raster/pack.comp \
	gpu/raster/place.comp gpu/raster/resolve.comp gpu/surface/clear.comp
KERNEL_INCLUDES += gpu/raster/blend.glsl gpu/raster/depth.glsl gpu/raster/edges.glsl gpu/raster/fragments.glsl \
	gpu/raster/emit.glsl gpu/raster/probe.glsl gpu/raster/queue.glsl gpu/surface/colour.glsl gpu/surface/surface.glsl
