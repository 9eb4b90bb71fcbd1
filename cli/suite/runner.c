#include "cli/suite/runner.h"

#include "cli/suite/attempt.h"
#include "cli/supervisor/channel.h"
#include "cli/supervisor/supervisor.h"
#include "config.h"
#include "core/base/bits.h"
#include "core/base/cores.h"
#include "gpu/device/choice.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#define SET json_object_set_new

enum { JOBS_A_GPU = 4, KNOWN_FLAKE_RERUNS = 2, MOST_RESULT_BYTES = 256 << 20 };
#define SAVE_EVERY_NS UINT64_C(5000000000)

/* A place for one run at a time, on one device. */
struct slot {
    int device; /* among the candidates, or -1 */
    char *spec;
    struct syx_attempt attempt;
    size_t index;   /* of its entry */
    json_t *result; /* so far */
    char *folder;
};

struct runner {
    const struct syx_suite *suite;
    const struct syx_test_settings *settings;
    const json_t *entries;
    json_t *results;
    struct syx_candidates candidates;
    struct syx_error lack; /* why no entry can run, unless its outcome is passed */
    SYX_ARRAY(struct slot) slots;
    size_t next, done, surprises, running;
    uint64_t saved_ns;
    bool stopping;
};

sigset_t syx_runner_signals(void)
{
    sigset_t set = syx_supervisor_block_signals();
    sigaddset(&set, SIGCHLD);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return set;
}

/* With no --device, that is every visible device of the same model as the best, so that verdicts do not vary.
 */
static size_t choose_devices(struct runner *runner, int chosen[SYX_MAX_CANDIDATES])
{
    const struct syx_candidates *all = &runner->candidates;
    const syx_texts *specs = &runner->settings->devices;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES"), *given = getenv("SYCORAX_DEVICE");
    const char *usual = given && *given ? given : runner->settings->require_gpu ? "gpu" : NULL;
    size_t count = 0;
    for (size_t i = 0; i < SYX_MIN(SYX_MAX(specs->count, 1), SYX_MAX_CANDIDATES / 2); i++) {
        const char *spec = specs->count ? specs->items[i] : usual ? usual : "auto";
        struct syx_error cause;
        int best = syx_candidates_choose(all, spec, visible, &cause);
        if (best >= 0 && runner->settings->require_gpu && all->items[best].info.is_cpu)
            best = syx_fail(&cause, SYX_HOST_ERROR, "%s is not a GPU", all->items[best].info.name);
        if (best < 0 && (specs->count || usual)) /* otherwise entries that draw nothing can still run */
            runner->lack = cause;
        chosen[count++] = best;
        for (int other = 0; best >= 0 && syx_is_among(spec, SYX_WORDS("auto", "gpu")) &&
                            other < (int)all->count && count < SYX_MAX_CANDIDATES / 2;
             other++)
            if (other != best && !all->items[other].lacks && !all->items[other].info.is_cpu &&
                !strcmp(all->items[other].info.name, all->items[best].info.name) &&
                !syx_candidates_hidden(all, (size_t)other, visible))
                chosen[count++] = other;
    }
    return count;
}

static void make_slots(struct runner *runner)
{
    struct syx_error unused; /* choosing then says that no device matches */
    if (syx_candidates_list(&runner->candidates, &unused))
        runner->candidates.count = 0;
    int chosen[SYX_MAX_CANDIDATES];
    size_t devices = choose_devices(runner, chosen), jobs = runner->settings->jobs;
    if (!jobs) {
        jobs = syx_cores(1);
        jobs = chosen[0] >= 0 && !runner->candidates.items[chosen[0]].info.is_cpu
                   ? SYX_MIN(jobs, JOBS_A_GPU * devices)
                   : jobs;
    }
    for (size_t i = 0; i < jobs; i++) {
        int device = chosen[i % devices];
        *SYX_PUSH(&runner->slots) =
            (struct slot){.device = device, .spec = device < 0 ? NULL : syx_format("%d", device)};
    }
}

/* Makes the slot's result that of its entry. */
static int conclude(struct runner *runner, struct slot *slot, bool keep, struct syx_error *error)
{
    char *path = syx_format("%s/result.json", slot->folder);
    int result = keep ? syx_json_write(path, slot->result, error) : 0;
    free(path);
    runner->done++;
    runner->surprises += !syx_result_is_expected(slot->result);
    json_array_set(json_object_get(runner->results, "tests"), slot->index, slot->result);
    return result;
}

static void empty(struct slot *slot)
{
    json_decref(slot->result);
    json_decref(slot->attempt.entry);
    free(slot->attempt.folder);
    free(slot->attempt.lacking);
    free(slot->folder);
    *slot = (struct slot){.device = slot->device, .spec = slot->spec};
}

/* What a kept result must share with this run to stand for it. */
static json_t *fingerprint(const struct runner *runner, const json_t *entry, const char *device)
{
    char *path = syx_suite_path(runner->suite, syx_json_string(entry, syx_entry_kind(entry)));
    char *inner = syx_format("%s/%s", path, json_object_get(entry, "job") ? "job.json" : "eboot.bin"),
         *keys = json_dumps(entry, JSON_SORT_KEYS);
    struct stat status = {0};
    if (stat(inner, &status))
        stat(path, &status);
    char *text = syx_format(PACKAGE_VERSION " %d %jd %jd.%ld %s %s", runner->settings->update,
                            (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                            device, keys);
    json_t *hash = syx_json_hash(XXH3_64bits(text, strlen(text)));
    free(text);
    free(keys);
    free(inner);
    free(path);
    return hash;
}

static bool resume(struct slot *slot)
{
    struct syx_error unused;
    char *path = syx_format("%s/result.json", slot->folder);
    json_t *kept = syx_json_read(path, MOST_RESULT_BYTES, 0, &unused);
    free(path);
    bool stands =
        json_equal(json_object_get(kept, "fingerprint"), json_object_get(slot->result, "fingerprint"));
    if (stands)
        json_object_update(slot->result, kept);
    json_decref(kept);
    return stands;
}

static void fill(struct runner *runner, struct slot *slot)
{
    json_t *given = json_array_get(runner->entries, runner->next),
           *entry = syx_entry_resolve(runner->suite, given, NULL);
    struct syx_error unused; /* the run will say the same */
    const char *own = syx_json_string(entry, "device");
    int index = *own
                    ? syx_candidates_choose(&runner->candidates, own, getenv("CUDA_VISIBLE_DEVICES"), &unused)
                    : slot->device;
    const struct syx_device_info *device = index < 0 ? NULL : &runner->candidates.items[index].info;
    json_decref(entry);
    entry = syx_entry_resolve(runner->suite, given, device);
    slot->index = runner->next++;
    slot->result = syx_result_create(syx_json_string(entry, "name"));
    slot->folder = syx_format("%s/%s", runner->settings->out, syx_json_string(slot->result, "folder"));
    slot->attempt =
        (struct syx_attempt){.suite = runner->suite,
                             .entry = entry,
                             .folder = syx_format("%s", slot->folder),
                             .device = slot->spec,
                             .update = runner->settings->update && !json_object_get(entry, "known-failure")};
    json_object_update_new(slot->result,
                           json_pack("{ss so so si so}", "kind", syx_entry_kind(entry), "device",
                                     syx_json_text(device ? device->name : NULL), "command",
                                     syx_json_take(syx_attempt_command(&slot->attempt)), "attempts", 0,
                                     "fingerprint", fingerprint(runner, entry, device ? device->name : "")));
    json_object_set(slot->result, "comment", json_object_get(entry, "comment"));
}

static int launch(struct runner *runner, struct slot *slot, struct syx_error *error)
{
    if (syx_attempt_start(&slot->attempt, error))
        return -1;
    runner->running++;
    return 0;
}

/* Starts the next entry, or concludes it if it needs no run. */
static int take_entry(struct runner *runner, struct slot *slot, struct syx_error *error)
{
    fill(runner, slot);
    const json_t *skip = json_object_get(slot->attempt.entry, "skip");
    if (runner->lack.outcome != SYX_PASSED) {
        json_object_update_new(slot->result,
                               json_pack("{ss ss so}", "status", "failed", "outcome", "host-error", "message",
                                         syx_json_text(runner->lack.message)));
    } else if (skip) {
        json_object_update_new(
            slot->result, json_pack("{ss ss}", "status", "skipped", "message",
                                    json_is_string(skip) ? json_string_value(skip) : "the suite skips it"));
    } else if (!runner->settings->resume || !resume(slot)) {
        syx_folder_remove(slot->folder);
        return launch(runner, slot, error);
    }
    int result = conclude(runner, slot, false, error);
    empty(slot);
    return result;
}

static const char *status_of(const json_t *entry, const json_t *seen)
{
    const json_t *known = json_object_get(entry, "known-failure");
    const char *outcome = syx_json_string(seen, "outcome");
    if (!strcmp(outcome, "passed"))
        return known                                               ? "surprise-pass"
               : json_array_size(json_object_get(seen, "updated")) ? "updated"
                                                                   : "passed";
    bool is_known = json_is_string(known)
                        ? !strcmp(json_string_value(known), outcome)
                        : known && !syx_is_among(outcome, SYX_WORDS("invalid", "host-error"));
    return is_known && !json_object_get(seen, "lacks_golden") ? "known-failure" : "failed";
}

/* The result keeps the first attempt's evidence. Returns whether to run the entry again. */
static bool judge(const struct runner *runner, struct slot *slot, json_t *seen)
{
    const json_t *entry = slot->attempt.entry;
    const char *status = status_of(entry, seen);
    bool failed = !strcmp(status, "failed"), known_flake = json_object_get(entry, "flaky");
    json_int_t attempts = syx_json_integer(slot->result, "attempts") + 1;
    if (attempts == 1)
        json_object_update(slot->result, seen);
    if (known_flake && !strcmp(status, "surprise-pass"))
        status = "known-flake";
    SET(slot->result, "attempts", json_integer(attempts));
    SET(slot->result, "status",
        json_string(attempts == 1 || failed ? status
                    : known_flake           ? "known-flake"
                                            : "flaky"));
    bool certain =
        !strcmp(syx_json_string(seen, "outcome"), "invalid") || json_object_get(seen, "lacks_golden");
    return failed && !certain &&
           (uint64_t)attempts <= SYX_MAX(runner->settings->reruns, known_flake ? KNOWN_FLAKE_RERUNS : 0);
}

static int collect(struct runner *runner, struct slot *slot, int status, struct syx_error *error)
{
    json_t *seen = syx_attempt_finish(&slot->attempt, status);
    runner->running--;
    bool ended = seen, again = seen && judge(runner, slot, seen);
    json_decref(seen);
    if (again && !runner->stopping) {
        free(slot->attempt.folder);
        slot->attempt.folder = syx_format("%s/attempt-%" JSON_INTEGER_FORMAT, slot->folder,
                                          syx_json_integer(slot->result, "attempts") + 1);
        slot->attempt.update = false;
        return launch(runner, slot, error);
    }
    int result = ended && !again ? conclude(runner, slot, true, error) : 0;
    empty(slot);
    return result;
}

static void stop(struct runner *runner)
{
    runner->stopping = true;
    for (size_t i = 0; i < runner->slots.count; i++)
        if (runner->slots.items[i].attempt.process > 0)
            kill(runner->slots.items[i].attempt.process, SIGTERM);
}

static int tend(struct runner *runner, struct slot *slot, struct syx_error *error)
{
    struct syx_attempt *attempt = &slot->attempt;
    int status;
    if (attempt->process > 0 && waitpid(attempt->process, &status, WNOHANG) > 0 &&
        collect(runner, slot, status, error))
        return -1;
    if (attempt->process > 0 && attempt->deadline_ns && syx_wall_ns() > attempt->deadline_ns)
        attempt->killed = !kill(attempt->process, SIGKILL);
    while (!slot->result && !runner->stopping && runner->next < json_array_size(runner->entries))
        if (take_entry(runner, slot, error))
            return -1;
    return 0;
}

/* The files are written now and then, so that a task that is killed outright still shows what it had done. */
static int show_progress(struct runner *runner, struct syx_error *error)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr,
                runner->running ? "\r%zu of %zu done, %zu not as expected, %zu running\033[K" : "\r\033[K",
                runner->done, json_array_size(runner->entries), runner->surprises, runner->running);
    uint64_t start = syx_wall_ns();
    if (start < runner->saved_ns + SAVE_EVERY_NS)
        return 0;
    int result = syx_results_write(runner->settings->out, runner->results, error);
    runner->saved_ns = start + 20 * (syx_wall_ns() - start); /* the larger they are, the less often */
    return result;
}

int syx_runner_run(const struct syx_suite *suite, const struct syx_test_settings *settings,
                   const json_t *entries, json_t *results, struct syx_error *error)
{
    struct runner *runner = syx_alloc(1, sizeof *runner);
    *runner = (struct runner){.suite = suite,
                              .settings = settings,
                              .entries = entries,
                              .results = results,
                              .saved_ns = syx_wall_ns()};
    sigset_t signals = syx_runner_signals();
    make_slots(runner);
    struct syx_error later;
    int result = 0;
    do {
        for (size_t i = 0; i < runner->slots.count; i++)
            result |= tend(runner, &runner->slots.items[i], result ? &later : error);
        result |= show_progress(runner, result ? &later : error);
        int caught =
            runner->running ? sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = 250000000}) : 0;
        if (!runner->stopping && (result || (caught > 0 && caught != SIGCHLD)))
            stop(runner);
    } while (runner->running);
    if (runner->stopping && !result)
        fprintf(stderr, "sycorax: interrupted; --resume runs the rest\n");
    for (size_t i = 0; i < runner->slots.count; i++) {
        empty(&runner->slots.items[i]);
        free(runner->slots.items[i].spec);
    }
    free(runner->slots.items);
    free(runner);
    return result;
}
