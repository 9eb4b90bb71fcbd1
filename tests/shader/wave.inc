; Masks, moves between lanes, LDS, memory and barriers, for a workgroup of 128 threads.
; Most checks move each lane's number, v1, and compare with arithmetic on it.
.include "checks.inc"
    begin
    v_and_b32 v1, WAVE - 1, v0
    v_mbcnt_lo_u32_b32 v2, -1, 0
    .if WAVE == 64
        v_mbcnt_hi_u32_b32 v2, -1, v2
    .endif
    expect v2, v1

    ; A masked write, and a comparison's bits for lanes that are off.
    v_mov_b32 v2, 0
    set_exec 0xAAAAAAAA, 0xAAAAAAAA
    v_mov_b32 v2, 1
    v_cmp_le_u32 20, v1
    v_readfirstlane_b32 s4, v1
    all_lanes
    v_and_b32 v3, 1, v1
    expect v2, v3
    expect vcc_lo, 0xAAA00000
    expect s4, 1

    ; Code that s_cbranch_execz passes over leaves scalar registers alone, and otherwise writes them.
    .irp lanes, 0, 2
        s_mov_b32 s4, 5
        s_mov_b32 vcc_lo, 7
        set_exec s2, s2
        s_or_b32 exec_lo, exec_lo, \lanes
        s_cbranch_execz 1f
        s_mov_b32 s4, 6
        v_cmp_le_u32 0, v1
1:
        all_lanes
        expect s4, 5 + \lanes / 2
        expect vcc_lo, 7 - \lanes / 2 * 5
    .endr

    s_sub_u32 s4, s2, 3
    v_readlane_b32 s5, v1, s4
    expect s5, WAVE - 3
    v_xor_b32 v3, 15, v1
    v_mov_b32_dpp v2, v1 row_mirror
    expect v2, v3
    v_xor_b32 v3, 7, v1
    v_mov_b32_dpp v2, v1 dpp8:[7,6,5,4,3,2,1,0]
    expect v2, v3
    v_xor_b32 v3, 31, v1
    s_mov_b32 s4, 0x89ABCDEF
    v_permlanex16_b32 v2, v1, s4, 0x01234567
    expect v2, v3
    v_lshlrev_b32 v4, 2, v3
    ds_bpermute_b32 v2, v4, v1
    expect v2, v3

    ; The first lane of a row has no source, and keeps its own number.
    v_mov_b32 v2, v1
    v_mov_b32_dpp v2, v1 row_shr:1
    v_and_b32 v3, 15, v1
    v_min_u32 v3, 1, v3
    v_sub_nc_u32 v3, v1, v3
    expect v2, v3

    ; Each lane leaves a loop after as many turns as its number, and the scalar count is the last lane's.
    v_mov_b32 v2, 0
    s_mov_b32 s4, 0
again:
    v_cmpx_lt_u32 v2, v1
    s_cbranch_execz counted
    v_add_nc_u32 v2, 1, v2
    s_add_u32 s4, s4, 1
    s_branch again
counted:
    all_lanes
    expect v2, v1
    expect s4, WAVE - 1

    ; Threads write a byte each, and after a barrier read one from another wave.
    ds_write_b8 v0, v0 offset:4
    s_barrier
    v_xor_b32 v3, 127, v0
    ds_read_u8 v2, v3 offset:4
    expect v2, v3
    ds_read_b32 v2, v25 offset:512
    expect v2, 0

    ; A buffer over this shader's own results, of which only the first 24 bytes are in range.
    s_mov_b64 s[8:9], s[0:1]
    s_mov_b32 s10, 24
    s_mov_b32 s11, 0x31016FAC
    v_add_nc_u32 v2, 100, v0
    v_lshlrev_b32 v3, 2, v0
    buffer_store_dword v2, v3, s[8:11], 0 offen
    s_barrier
    buffer_load_dwordx3 v[4:6], off, s[8:11], 0 offset:16
    expect v4, 104
    expect v5, 105
    expect v6, 0
    global_load_dword v2, v25, s[0:1] offset:24
    expect v2, 0
    s_barrier
    finish
