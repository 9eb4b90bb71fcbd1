libsycorax_a_SOURCES += gpu/device/adapter.c gpu/device/buffer.c gpu/device/choice.c gpu/device/choice.h gpu/device/device.c \
	gpu/device/device.h gpu/device/instance.c gpu/device/pipeline.c gpu/device/stream.c gpu/device/commands.c gpu/device/timing.c gpu/device/volk.c \
	gpu/device/vulkan.h

check_PROGRAMS += tests/choice_test tests/device_test
tests_choice_test_SOURCES = tests/device/choice_test.c
tests_choice_test_LDADD = $(TEST_LDADD)
tests_device_test_SOURCES = tests/device/device_test.c
tests_device_test_LDADD = $(TEST_LDADD)
