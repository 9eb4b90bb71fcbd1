/* The host's processors. */
#pragma once

#include <sched.h>

/* Those that this thread may run on. Counting fails only on a host with more than a cpu_set_t can hold. */
static inline unsigned syx_cores(unsigned if_unknown)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? if_unknown : (unsigned)CPU_COUNT(&allowed);
}
