/* What happens when guest code calls out, traps or faults. */
#include "hle/kernel/errno.h"
#include "hle/kernel/time.h"
#include "hle/runtime.h"

#include <inttypes.h>

enum { SYS_SYSCALL = 0, SYS_SYSCALL_WIDE = 198 };

/* A thread that is stopped after this long without a call is named as the cause. */
enum { SILENCE_MS = 20 };

static const struct syx_debugger *attentive_debugger(void)
{
    const struct syx_debugger *debugger = syx_current->options.debugger;
    return debugger && debugger->cpu.attentive ? debugger : NULL;
}

static struct syx_call_record *last_call(struct syx_thread *thread)
{
    return &thread->last_calls[thread->last_call % SYX_LAST_CALLS];
}

static const struct syx_call_record *remember(struct syx_thread *thread, const struct syx_export *row,
                                              const uint64_t *arguments, uint64_t caller)
{
    struct syx_call_record *call = last_call(thread);
    if (call->row != row || call->caller != caller || !call->returned) {
        thread->last_call++;
        call = last_call(thread);
        call->row = row;
        call->caller = caller;
        call->count = 0;
    }
    /* One by one, since a wider load would wait for all the guest's earlier stores. */
    for (size_t i = 0; i < SYX_COUNT(call->arguments); i++)
        call->arguments[i] = ((const volatile uint64_t *)arguments)[i];
    call->time = thread->task.sched->now;
    call->returned = false;
    call->count++;
    return call;
}

static void begin_call(const struct syx_export *row, const uint64_t *arguments, uint64_t caller)
{
    struct syx_process *process = syx_current;
    struct syx_thread *thread = syx_current_thread();
    process->recent_calls[process->result.calls++ % SYX_RECENT_CALLS] =
        (struct syx_recent_call){row, thread->id};
    const struct syx_call_record *call = remember(thread, row, arguments, caller);
    if (process->trace.file)
        syx_trace_begin(&process->trace, thread->id, call);
    if (attentive_debugger())
        process->options.debugger->calling(row, arguments);
    syx_sched_enter(&process->sched);
    syx_take_interruptions();
}

static void end_call(const struct syx_export *row, uint64_t result)
{
    struct syx_process *process = syx_current;
    struct syx_thread *thread = syx_current_thread();
    /* It is the last, unless it called the guest back. */
    for (uint64_t age = 0; age < SYX_LAST_CALLS; age++) {
        struct syx_call_record *call = &thread->last_calls[(thread->last_call - age) % SYX_LAST_CALLS];
        if (call->row == row && !call->returned) {
            call->returned = true;
            call->result = result;
            break;
        }
    }
    if (process->trace.file)
        syx_trace_return(&process->trace, thread->id,
                         &(struct syx_call_record){
                             .row = row, .time = process->sched.now, .result = result, .returned = true});
    if (attentive_debugger())
        process->options.debugger->returned(row, result);
}

static uint64_t give_forced(void)
{
    return syx_current_thread()->task.context.call->result[0];
}

static syx_function *enter(struct syx_call *call)
{
    const struct syx_import *import = call->target;
    if (!import->row)
        syx_end_missing(import);
    begin_call(import->row, call->arguments, call->caller.rip);
    if (!attentive_debugger() || !syx_current->options.debugger->forces(import->row, call->result))
        return import->row->function;
    syx_current_thread()->forced = true;
    return (syx_function *)give_forced;
}

static void leave(struct syx_call *call)
{
    const struct syx_export *row = ((const struct syx_import *)call->target)->row;
    enum syx_result_form form = row->form;
    if (syx_current_thread()->forced) {
        syx_current_thread()->forced = false;
        form = SYX_AS_IS;
    }
    uint64_t *result = call->result;
    uint32_t error = (int64_t)result[0] < 0 ? (uint32_t)-result[0] : 0;
    if (form != SYX_AS_PAIR)
        result[1] = 0;
    if (form == SYX_AS_VOID) {
        result[0] = 0;
    } else if (error && form == SYX_AS_POSIX) {
        *syx_errno() = (int32_t)error;
        result[0] = UINT64_MAX;
    } else if (error && form == SYX_AS_PTHREAD) {
        result[0] = error;
    } else if (error && form == SYX_AS_SCE) {
        result[0] = (uint64_t)(int32_t)(SYX_SCE_KERNEL_ERROR + error);
    } else if (error && form == SYX_AS_NET) {
        *syx_errno() = (int32_t)error;
        result[0] = (uint64_t)(int32_t)(SYX_SCE_NET_ERROR + error);
    }
    end_call(row, result[0]);
    if (attentive_debugger())
        syx_current->options.debugger->cpu.entering(call->caller.rip);
}

static int64_t system_call(uint64_t number, const uint64_t registers[6], uint64_t stack)
{
    uint64_t arguments[6];
    memcpy(arguments, registers, sizeof arguments);
    if (number == SYS_SYSCALL || number == SYS_SYSCALL_WIDE) { /* the true number is the first argument */
        number = (uint32_t)registers[0];
        memcpy(arguments, registers + 1, 5 * sizeof *arguments);
        memcpy(&arguments[5], syx_guest_pointer(stack), sizeof *arguments);
    }
    const struct syx_export_entry *entry = syx_exports_find_system_call(&syx_current->exports, number);
    if (!entry)
        syx_end_unsupported("system call %" PRIu64 " is not implemented", number);

    struct syx_thread *thread = syx_current_thread();
    thread->system_call = entry->row;
    begin_call(entry->row, arguments, (uint64_t)thread->task.context.trap[REG_RIP]);
    typedef int64_t widest(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    int64_t result = ((widest *)entry->row->function)(arguments[0], arguments[1], arguments[2], arguments[3],
                                                      arguments[4], arguments[5]);
    thread->system_call = NULL;
    end_call(entry->row, (uint64_t)result);
    return result;
}

static uint64_t read_tsc(void)
{
    syx_sched_enter(syx_scheduler());
    syx_take_interruptions();
    return syx_read_tsc();
}

static void spin(bool progressed)
{
    syx_sched_spin(syx_scheduler(), progressed);
    syx_take_interruptions();
}

static void interrupt(unsigned quiet_ms)
{
    struct syx_process *process = syx_current;
    const struct syx_thread *thread = syx_current_thread();
    if (quiet_ms >= SILENCE_MS && atomic_load(&process->sched.stop))
        process->silent_thread = thread->id;
    if (syx_sched_has_other_work(&process->sched) && quiet_ms >= process->options.force_switch_ms) {
        if (!process->result.unrepeatable)
            syx_mark_unrepeatable("a thread made no call for too long, and was switched by force %s",
                                  syx_process_place(process, thread));
        syx_sched_force_switch(&process->sched);
    } else {
        syx_sched_share(&process->sched);
    }
    syx_take_interruptions();
}

static const char *describe_address(struct syx_process *process, const struct syx_thread *thread,
                                    uint64_t address)
{
    char region[128];
    if (thread && address - thread->mapping.address < SYX_PAGE_SIZE)
        return "a stack overflow";
    syx_memory_describe(process->options.memory, address, region, sizeof region);
    return syx_process_text(process, "%s", region);
}

static void fault(const struct syx_cpu_fault *cause)
{
    struct syx_process *process = syx_current;
    const struct syx_thread *thread = syx_current_thread();
    const char *what = cause->what;
    if (cause->has_address && thread)
        syx_check_missing_variable(process, cause->address);
    if (cause->has_address)
        what = syx_process_text(process, "%s 0x%" PRIx64 ", %s,", what, cause->address,
                                describe_address(process, thread, cause->address));
    if (cause->outcome == SYX_UNSUPPORTED)
        *SYX_PUSH(&process->result.unsupported) =
            (struct syx_unsupported_item){syx_process_text(process, "%s", what), 1};

    /* Timers and pollers touch guest memory too, but any other fault of theirs is our own. */
    bool in_guest_space =
        cause->has_address && cause->address - SYX_GUEST_BASE < SYX_GUEST_END - SYX_GUEST_BASE;
    struct syx_error error;
    if (thread)
        syx_error_set(&error, cause->outcome, "%s %s", what, syx_process_place(process, thread));
    else
        syx_error_set(&error, in_guest_space ? cause->outcome : SYX_HOST_ERROR,
                      "%s while every guest thread was stopped", what);
    syx_end_error(&error);
}

const struct syx_cpu_hooks syx_process_hooks = {.arrive = syx_sched_arrive,
                                                .enter = enter,
                                                .leave = leave,
                                                .system_call = system_call,
                                                .read_tsc = read_tsc,
                                                .random = syx_random,
                                                .spin = spin,
                                                .interrupt = interrupt,
                                                .fault = fault};
