; vertex64, which first stores 9 at byte 256 of its vertices.
	s_mov_b64 exec, 1
	v_mov_b32 v9, 0
	v_mov_b32 v10, 9
	global_store_dword v9, v10, s[8:9] offset:256
	.include "vertex64.s"
