/* What library functions may ask of their process. */
#include "hle/runtime.h"

#include "gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>

#define START_DATE UINT64_C(1704067200) /* 2024-01-01 00:00 UTC */

void *syx_state(const struct syx_library *library)
{
    struct syx_known_state *known =
        &syx_current->known_states[(uintptr_t)library / sizeof *library % SYX_KNOWN_STATES];
    for (size_t i = 0; known->library != library; i++)
        if (syx_libraries[i] == library)
            *known = (struct syx_known_state){library, syx_current->states[i]};
    return known->state;
}

const struct syx_process_options *syx_options(void)
{
    return &syx_current->options;
}

struct syx_sched *syx_scheduler(void)
{
    return &syx_current->sched;
}

void *syx_static_alloc(size_t size)
{
    struct syx_process *process = syx_current;
    if (!syx_fits(process->statics_used, size, process->statics.size))
        syx_end_unsupported("more than %u MiB of library data", (unsigned)(process->statics.size >> 20));
    void *block = syx_guest_pointer(process->statics.address + process->statics_used);
    process->statics_used += syx_align_up(size, 16);
    return block;
}

char **syx_guest_argv(void)
{
    return (char **)(syx_current->arguments + 1);
}

char ***syx_guest_environ(void)
{
    return syx_current->environment;
}

uint64_t syx_random(void)
{
    return syx_next_random(&syx_current->random);
}

uint64_t syx_real_time(void)
{
    return START_DATE * SYX_SECOND + syx_sched_now(syx_scheduler());
}

void syx_output(int stream, const char *text, size_t size)
{
    const struct syx_process_options *options = syx_options();
    struct syx_error error;
    if (syx_current->running && options->gpu && syx_gpu_confirm(options->gpu, &error))
        syx_end_error(&error);
    if (options->output && options->output(options->output_context, stream, text, size) &&
        syx_current->running)
        syx_end_passed();
}

void syx_mark_unrepeatable(const char *format, ...)
{
    if (syx_current->result.unrepeatable)
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    syx_current->result.unrepeatable = syx_process_text(syx_current, "%s", text);
}

void syx_end_error(const struct syx_error *error)
{
    if (!syx_current->running) { /* a defect: no run is there to end */
        (void)fprintf(stderr, "%s\n", error->message);
        abort();
    }
    syx_current->result.end = *error;
    syx_sched_end(syx_scheduler());
}

static void finish_pending_work(void)
{
    for (size_t i = 0; i < syx_library_count; i++)
        if (syx_libraries[i]->exiting)
            syx_libraries[i]->exiting(syx_current->states[i]);
}

void syx_end_exit(int status)
{
    struct syx_error end;
    syx_current->result.exited = true;
    syx_current->result.guest_exit = status;
    finish_pending_work();
    syx_error_set(&end, SYX_PASSED, "the guest exited with status %d", status);
    syx_end_error(&end);
}

void syx_end_passed(void)
{
    finish_pending_work();
    syx_end_error(&(struct syx_error){SYX_PASSED, "the stop condition was reached"});
}

static _Noreturn void end_in_call(struct syx_error *error)
{
    const char *call = syx_thread_call(syx_current_thread());
    if (call)
        syx_error_prefix(error, "%s", call);
    syx_end_error(error);
}

void syx_end_unsupported(const char *format, ...)
{
    struct syx_error error = {.outcome = SYX_UNSUPPORTED};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    end_in_call(&error);
}

void syx_end_crashed(const char *format, ...)
{
    struct syx_error error = {.outcome = SYX_CRASHED};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    end_in_call(&error);
}

unsigned syx_thread_id(void)
{
    return syx_current_thread()->id;
}

int32_t *syx_errno(void)
{
    return &syx_current_thread()->block->error;
}

void syx_va_start(va_list arguments, unsigned named)
{
    struct syx_call *call = syx_current_thread()->task.context.call;
    unsigned in_registers = SYX_MIN(named, (unsigned)SYX_COUNT(call->arguments));
    const struct {
        uint32_t integer_offset, vector_offset;
        uint64_t stack;
        void *registers;
    } list = {in_registers * 8, offsetof(struct syx_call, vectors),
              call->caller.rsp + (named - in_registers) * sizeof(uint64_t), call};
    _Static_assert(sizeof list == sizeof(va_list), "the System V va_list");
    memcpy(arguments, &list, sizeof list);
}

uint64_t syx_call_guest(uint64_t function, const uint64_t arguments[6])
{
    return syx_context_call(&syx_current_thread()->task.context, function, arguments);
}

struct syx_caller *syx_caller(void)
{
    return &syx_current_thread()->task.context.call->caller;
}

_Static_assert(sizeof(struct syx_jump) == 96, "the guest's jmp_buf");

int syx_set_jump(struct syx_jump *jump)
{
    *jump = (struct syx_jump){*syx_caller(), .depth = syx_context_depth(&syx_current_thread()->task.context)};
    return 0;
}

int syx_long_jump(const struct syx_jump *jump, int value)
{
    *syx_caller() = jump->caller;
    syx_context_unwind(&syx_current_thread()->task.context, jump->depth);
    return value ? value : 1;
}
