/* Exact edge functions with the top-left rule: 64 bits at a tile's origin, 32 within it. */

/* The pixel (x, y) of the tile is inside where a x + b y + c >= 0 for all three edges. */
struct Edges {
    ivec3 a, b, c;
    ivec3 sixteenths; /* what was dropped from c */
};

/* The triangle is clockwise on the screen. */
Edges edges_at(const ivec2 origin, const ivec2 p, const ivec2 q, const ivec2 r)
{
    const ivec3 x = ivec3(p.x, q.x, r.x), y = ivec3(p.y, q.y, r.y);
    Edges edges = Edges(y - y.yzx, x.yzx - x, ivec3(0), ivec3(0));
    [[unroll]] for (int i = 0; i < 3; i++) {
        const ivec2 distance = origin * 256 + 128 - ivec2(x[i], y[i]);
        const bool top_left = edges.a[i] > 0 || (edges.a[i] == 0 && edges.b[i] > 0);
        const int64_t value = int64_t(edges.a[i]) * int64_t(distance.x) + int64_t(edges.b[i]) * int64_t(distance.y) -
                              int64_t(!top_left);
        /* Steps within a tile add less than 2^29, so a clamped value keeps its sign. */
        edges.c[i] = int(clamp(value >> 8, -(1l << 30), 1l << 30));
        edges.sixteenths[i] = int(value) >> 4 & 15;
    }
    return edges;
}

bool none_negative(const ivec3 values)
{
    return (values.x | values.y | values.z) >= 0;
}

bool may_touch_tile(const Edges edges)
{
    const ivec3 spread = SAMPLES == 1u ? ivec3(0) : (abs(edges.a) + abs(edges.b)) / 2 + 2;
    return none_negative(edges.c + spread + max(edges.a, 0) * (TILE_SIZE.x - 1) + max(edges.b, 0) * (TILE_SIZE.y - 1));
}

uint quad_coverage(const Edges edges, const ivec2 quad)
{
    uint samples = 0u;
    [[unroll]] for (uint i = 0u; i < SAMPLES; i++) {
        const ivec2 location = SAMPLES == 1u ? ivec2(0) : sample_location(i);
        const ivec3 shift = SAMPLES == 1u ? ivec3(0) : edges.sixteenths + edges.a * location.x + edges.b * location.y >> 4;
        const ivec3 first = edges.c + shift + edges.a * quad.x + edges.b * quad.y;
        samples |= bits_of(bvec4(none_negative(first), none_negative(first + edges.a), none_negative(first + edges.b),
                                 none_negative(first + edges.a + edges.b)))
                   << 4u * i;
    }
    return samples;
}

/* Snapping can dent a clipped polygon. Counting the triangles of its fan modulo 2 is exact even then. */
uint polygon_coverage(const uint slot, const uint corners, const ivec2 origin, const ivec2 quad)
{
    ConstantPairs polygons = ConstantPairs(BATCH.polygons);
    const uint first = slot * SYX_POLYGON_MAX;
    const ivec2 p = ivec2(polygons.at[first]);
    uint mask = 0u;
    for (uint i = 2u; i < corners; i++) {
        const ivec2 q = ivec2(polygons.at[first + i - 1u]), r = ivec2(polygons.at[first + i]);
        const int64_t area = int64_t(q.x - p.x) * int64_t(r.y - p.y) - int64_t(q.y - p.y) * int64_t(r.x - p.x);
        const uint inside = quad_coverage(edges_at(origin, p, area > 0l ? q : r, area > 0l ? r : q), quad);
        mask ^= area != 0l ? inside : 0u;
    }
    return mask;
}
