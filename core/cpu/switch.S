/* Every crossing between guest and host code. */
#include "core/cpu/layout.h"

#include <asm/prctl.h>

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; .p2align 4; name:
#define LABEL(name) .globl name; .hidden name; name:

#define STACK_ARGUMENTS 128
#define MXCSR_FLAGS 0x3F
#define SYS_RT_SIGRETURN 15
#define SYS_ARCH_PRCTL 158

/* The record that syx_cpu_run_guest leaves on the host stack. */
#define ENTRY_OUTER 0
#define ENTRY_CALL 8
#define ENTRY_GUEST_SP 16
#define ENTRY_SIZE 24

.macro push_preserved
    .irp register, rbp, rbx, r12, r13, r14, r15
    push %\register
    .endr
.endm

.macro pop_preserved
    .irp register, r15, r14, r13, r12, rbx, rbp
    pop %\register
    .endr
.endm

/* Moves registers to or from consecutive slots. */
.macro store move, step, offset, base, registers:vararg
    .set .Lslot, \offset
    .irp register, \registers
    \move %\register, .Lslot(\base)
    .set .Lslot, .Lslot + \step
    .endr
.endm

.macro load move, step, offset, base, registers:vararg
    .set .Lslot, \offset
    .irp register, \registers
    \move .Lslot(\base), %\register
    .set .Lslot, .Lslot + \step
    .endr
.endm

/* What host code leaves in a register differs from run to run, and would show in a report. */
.macro clear registers:vararg
    .irp register, \registers
    xor %\register, %\register
    .endr
.endm

.macro clear_vectors
    .irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    pxor %xmm\number, %xmm\number
    .endr
.endm

/* Does one of the FSGSBASE instructions, or else asks the kernel, and changes no other register. */
.macro base instruction, request, register
    cmpb $0, syx_cpu_asks_kernel(%rip)
    jne .Lask\@
    \instruction %\register
.Ldone\@:
    .subsection 1
.Lask\@:
    .irp saved, rax, rcx, rsi, rdi, r11, \register
    push %\saved
    .endr
    mov %rsp, %rsi
    .if \request == ARCH_SET_FS
    mov (%rsi), %rsi
    .endif
    mov $\request, %edi
    mov $SYS_ARCH_PRCTL, %eax
    syscall
    add $8, %rsp
    .irp saved, r11, rdi, rsi, rcx, rax
    pop %\saved
    .endr
    mov -48(%rsp), %\register
    jmp .Ldone\@
    .previous
.endm

.macro host_floating_point
    ldmxcsr host_control(%rip)
    fldcw host_control + 4(%rip)
.endm

    .section .rodata
    .p2align 2
host_control:
    .long SYX_DEFAULT_MXCSR, SYX_DEFAULT_X87

    .text

/* Every stub jumps here, with its target in %r11. */
FUNCTION(syx_cpu_call)
    mov %gs:SYX_CPU_CONTEXT, %rax
    movb $1, SYX_CONTEXT_ACTIVE(%rax)
    mov SYX_CONTEXT_ENTRY(%rax), %r10
    sub $SYX_CALL_SIZE, %r10
    store mov, 8, 0, %r10, rdi, rsi, rdx, rcx, r8, r9
    store movaps, 16, SYX_CALL_VECTORS, %r10, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    pop %rdi
    store mov, 8, SYX_CALL_CALLER, %r10, rdi, rbx, rsp, rbp, r12, r13, r14, r15
    stmxcsr SYX_CALL_CALLER + SYX_CALLER_MXCSR(%r10)
    movl $0, SYX_CALL_CALLER + SYX_CALLER_X87(%r10)
    fnstcw SYX_CALL_CALLER + SYX_CALLER_X87(%r10)
    mov %r11, SYX_CALL_TARGET(%r10)
    mov %r10, SYX_CONTEXT_CALL(%rax)
    mov %r10, %rbx
    mov %rsp, %rbp
    lea -STACK_ARGUMENTS(%rbx), %rsp
    mov %gs:SYX_CPU_HOST_FS, %rax
    base wrfsbase, ARCH_SET_FS, rax
    /* Host code ignores the flags, and on Intel's processors a load that changes them stalls the next store. */
    mov SYX_CALL_CALLER + SYX_CALLER_MXCSR(%rbx), %eax
    and $~MXCSR_FLAGS, %eax
    cmp $SYX_DEFAULT_MXCSR, %eax
    je 1f
    ldmxcsr host_control(%rip)
1:  fldcw host_control + 4(%rip)

    mov %rbx, %rdi
    call *%gs:SYX_CPU_ENTER
    mov %rax, %r11
    /* Arguments on the stack. The copy may run off the end of the guest's, where none can be. */
LABEL(syx_cpu_copy_begin)
    .set .Lcopied, 0
    .rept STACK_ARGUMENTS / 16
    movups .Lcopied(%rbp), %xmm0
    movaps %xmm0, .Lcopied(%rsp)
    .set .Lcopied, .Lcopied + 16
    .endr
LABEL(syx_cpu_copy_end)
    load mov, 8, 0, %rbx, rdi, rsi, rdx, rcx, r8, r9
    load movaps, 16, SYX_CALL_VECTORS, %rbx, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    mov $8, %eax
    call *%r11

    store mov, 8, SYX_CALL_RESULT, %rbx, rax, rdx
    store movaps, 16, 0, %rsp, xmm0, xmm1
    mov %rbx, %rdi
    call *%gs:SYX_CPU_LEAVE
    load movaps, 16, 0, %rsp, xmm0, xmm1
    load mov, 8, SYX_CALL_RESULT, %rbx, rax, rdx

    mov %rbx, %r10
    stmxcsr (%rsp)
    mov SYX_CALL_CALLER + SYX_CALLER_MXCSR(%r10), %ecx
    cmp (%rsp), %ecx
    je 1f
    ldmxcsr SYX_CALL_CALLER + SYX_CALLER_MXCSR(%r10)
1:  fldcw SYX_CALL_CALLER + SYX_CALLER_X87(%r10)
    load mov, 8, SYX_CALL_CALLER, %r10, rdi, rbx, rsp, rbp, r12, r13, r14, r15
    push %rdi
    mov %gs:SYX_CPU_CONTEXT, %rcx
    movq $0, SYX_CONTEXT_CALL(%rcx)
    mov SYX_CONTEXT_THREAD_POINTER(%rcx), %rcx
    base wrfsbase, ARCH_SET_FS, rcx
    clear_vectors
    clear ecx, esi, edi, r8d, r9d, r10d, r11d
    ret

/* (context, function, arguments, from): `from` gives the stack pointer, frame pointer and rounding. */
FUNCTION(syx_cpu_run_guest)
    push_preserved
    sub $ENTRY_SIZE, %rsp
    load mov, 8, SYX_CONTEXT_ENTRY, %rdi, r8, r9
    load mov, 8, 16, %rcx, r10, rbp
    store mov, 8, ENTRY_OUTER, %rsp, r8, r9, r10
    mov %rsp, SYX_CONTEXT_ENTRY(%rdi)
    movq $0, SYX_CONTEXT_CALL(%rdi)
    ldmxcsr SYX_CALLER_MXCSR(%rcx)
    fldcw SYX_CALLER_X87(%rcx)
    mov SYX_CONTEXT_THREAD_POINTER(%rdi), %rax
    base wrfsbase, ARCH_SET_FS, rax
    mov %r10, %rsp
    mov %rsi, %r11
    mov %rdx, %rax
    load mov, 8, 0, %rax, rdi, rsi, rdx, rcx, r8, r9
    pxor %xmm0, %xmm0
    pxor %xmm1, %xmm1
    clear_vectors
    clear eax, ebx, r10d, r12d, r13d, r14d, r15d
    jmp *%gs:SYX_CPU_GATE

/* The guest may have jumped out of inner calls, so find the record that belongs to this stack pointer. */
LABEL(syx_cpu_return)
    mov %gs:SYX_CPU_CONTEXT, %rdi
    mov SYX_CONTEXT_ENTRY(%rdi), %rsi
1:  cmp ENTRY_GUEST_SP(%rsi), %rsp
    je 2f
    mov ENTRY_OUTER(%rsi), %rsi
    jmp 1b
2:  mov %rsi, %rsp
    load mov, 8, ENTRY_OUTER, %rsp, r8, r9
    store mov, 8, SYX_CONTEXT_ENTRY, %rdi, r8, r9
    mov %gs:SYX_CPU_HOST_FS, %rcx
    base wrfsbase, ARCH_SET_FS, rcx
    host_floating_point
    add $ENTRY_SIZE, %rsp
    pop_preserved
    ret

/* (from, to) */
FUNCTION(syx_cpu_switch)
    push_preserved
    mov %rsp, SYX_CONTEXT_HOST_SP(%rdi)
    mov %rsi, %gs:SYX_CPU_CONTEXT
    mov SYX_CONTEXT_HOST_SP(%rsi), %rsp
    pop_preserved
    ret

/* Where a new context's first switch returns to. Calls %rbx with %r12 and the context that it came from. */
FUNCTION(syx_cpu_start)
    .cfi_startproc
    .cfi_undefined rip
    mov %rdi, %rsi
    mov %r12, %rdi
    call *%rbx
    ud2
    .cfi_endproc

/* The handler of every signal. No C code may run before the host's %fs is back. */
FUNCTION(syx_cpu_signal)
    .cfi_startproc
    push %rbx
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset rbx, 0
    base rdfsbase, ARCH_GET_FS, rbx
    base rdgsbase, ARCH_GET_GS, rcx
    jrcxz 1f
    mov SYX_CPU_HOST_FS(%rcx), %rax
    base wrfsbase, ARCH_SET_FS, rax
1:  call syx_traps_handle@PLT
    base wrfsbase, ARCH_SET_FS, rbx
    pop %rbx
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_endproc

/* (stack, function, argument) */
FUNCTION(syx_cpu_jump)
    mov %rdi, %rsp
    mov %rsi, %rbx
    mov %rdx, %r12
    jmp syx_cpu_start

/* (state, thread pointer): returns from a signal whose frame has been moved. */
FUNCTION(syx_cpu_resume)
    base wrfsbase, ARCH_SET_FS, rsi
    mov %rdi, %rsp
    mov $SYS_RT_SIGRETURN, %eax
    syscall

/* (out, address, size) */
FUNCTION(syx_cpu_peek)
    mov %rdx, %rcx
LABEL(syx_cpu_peek_begin)
    rep movsb
LABEL(syx_cpu_peek_end)
    mov %rdx, %rax
    sub %rcx, %rax
    ret

    .section .note.GNU-stack, "", @progbits
