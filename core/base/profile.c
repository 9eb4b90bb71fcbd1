#include "core/base/profile.h"

#include "core/base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_SPANS = 2000000, DEVICE_TRACK = 0 };

static struct {
    int file;
    const char *path;
    uint64_t start_ns;
    atomic_uint_fast64_t spans;
} profile;

uint64_t syx_wall_ns(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* In one write, which no other thread's can split. */
static int add_event(const char *before, json_t *event)
{
    char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(13));
    int result = dprintf(profile.file, "%s%s", before, text);
    free(text);
    json_decref(event);
    return result < 0 ? -1 : 0;
}

static json_t *naming(const char *what, int track, const char *name)
{
    return json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", 1, "tid", track, "args", "name",
                     syx_json_text(name));
}

int syx_profile_open(const char *path, struct syx_error *error)
{
    profile.file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (profile.file < 0 || add_event("[", naming("process_name", DEVICE_TRACK, "sycorax")) ||
        add_event(",\n", naming("thread_name", DEVICE_TRACK, "device"))) {
        profile.file = 0;
        return syx_fail(error, SYX_HOST_ERROR, "%s: %s", path, strerror(errno));
    }
    profile.path = path;
    profile.start_ns = syx_wall_ns();
    return 0;
}

int syx_profile_close(struct syx_error *error)
{
    int file = profile.file;
    profile.file = 0;
    return file && (dprintf(file, "]\n") < 0 || close(file))
               ? syx_fail(error, SYX_HOST_ERROR, "%s: %s", profile.path, strerror(errno))
               : 0;
}

uint64_t syx_profile_now(void)
{
    return profile.file && profile.spans < MOST_SPANS ? syx_wall_ns() : 0;
}

static void add(int track, const char *category, const char *name, uint64_t start_ns, uint64_t end_ns)
{
    json_t *event = json_pack(
        "{ss ss so si si sf sf}", "ph", "X", "cat", category, "name", syx_json_text(name), "pid", 1, "tid",
        track, "ts", (double)(start_ns - profile.start_ns) / 1e3, "dur", (double)(end_ns - start_ns) / 1e3);
    add_event(",\n", event);
    profile.spans++;
}

void syx_profile_span(const char *category, const char *name, uint64_t start_ns)
{
    static _Thread_local bool named;
    char thread[16];
    if (!start_ns || !profile.file)
        return;
    if (!named && !pthread_getname_np(pthread_self(), thread, sizeof thread))
        add_event(",\n", naming("thread_name", gettid(), thread));
    named = true;
    add(gettid(), category, name, start_ns, syx_wall_ns());
}

void syx_profile_device_span(const char *name, uint64_t start_ns, uint64_t end_ns)
{
    add(DEVICE_TRACK, "device", name, start_ns, end_ns);
}
