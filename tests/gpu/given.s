; A pixel shader that exports the last two words of its user data, as four halves.
	v_mov_b32 v0, s10
	v_mov_b32 v1, s11
	exp mrt0 v0, v0, v1, v1 done compr vm
	s_endpgm
