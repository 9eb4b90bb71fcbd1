/* Coordinates have 16 fraction bits. A domain is cut into rings, and each is stitched to the next. */
#include "gpu/geometry/tessellator.h"

#include "core/base/bits.h"

#include <math.h>

enum { ONE = 1 << 16, HALF = ONE / 2, TWO_THIRDS = 0xAAAA, THIRD = 0x5555, MOST_SEGMENTS = 64 };

/* How a factor divides the range from 0 to 1. The two halves mirror each other. */
struct division {
    uint32_t segments;
    uint32_t half_points, split, fraction; /* the point after `split` is the one that grows in */
    uint32_t steps[2];                     /* the segments' length for the factors below and above */
    bool odd;
};

struct patch {
    const struct syx_tessellation *how;
    uint32_t number;
    struct syx_corners *out;
};

/* One side of a ring, clockwise, with both its ends. */
struct side {
    struct syx_corner points[MOST_SEGMENTS + 1];
    uint32_t segments;
};

static uint32_t without_top_bit(uint32_t value)
{
    return value ? value ^ 0x80000000U >> __builtin_clz(value) : 0;
}

static uint32_t reciprocal(uint32_t count)
{
    return (ONE + count / 2) / SYX_MAX(count, 1);
}

static struct division divide(uint32_t factor, bool odd)
{
    uint32_t half = (factor + 1) / 2;
    half += odd || half == HALF ? HALF : 0;
    uint32_t below = half / ONE, above = (half + ONE - 1) / ONE;
    uint32_t split = odd && below == 1 ? 0 : 2 * without_top_bit(below - odd) + 1;
    return (struct division){.segments = 2 * above - odd,
                             .half_points = above,
                             .split = below == above ? above + 1 : split,
                             .fraction = half % ONE,
                             .steps = {reciprocal(2 * below - odd), reciprocal(2 * above - odd)},
                             .odd = odd};
}

static uint32_t place(const struct division *division, uint32_t point)
{
    bool mirrored = point >= division->half_points;
    point = mirrored ? division->segments - point : point;
    if (point == division->half_points)
        return HALF;
    uint32_t below = (point - (point > division->split)) * division->steps[0],
             above = point * division->steps[1];
    uint32_t at = (below * (ONE - division->fraction) + above * division->fraction + HALF) / ONE;
    return mirrored ? ONE - at : at;
}

/* NaN becomes the least. */
static uint32_t fix_factor(const struct syx_tessellation *how, enum syx_spacing spacing, float factor)
{
    factor = fminf(fmaxf(factor, how->least), how->most);
    factor = fminf(fmaxf(factor, spacing == SYX_SPACING_EVEN ? 2 : 1),
                   (float)(MOST_SEGMENTS - (spacing == SYX_SPACING_ODD)));
    if (spacing == SYX_SPACING_INTEGER)
        factor = ceilf(factor);
    uint32_t fixed = (uint32_t)lrintf(factor * ONE);
    return spacing == SYX_SPACING_POWER ? 1U << (32 - __builtin_clz(fixed - 1)) : fixed;
}

static struct division divide_edge(enum syx_spacing spacing, uint32_t factor)
{
    return divide(factor, spacing < SYX_SPACING_ODD ? factor / ONE % 2 : spacing == SYX_SPACING_ODD);
}

/* Inside there is always a ring, so a factor of 1 counts as a little more. */
static struct division divide_inside(enum syx_spacing spacing, uint32_t factor)
{
    if (factor == ONE)
        factor = spacing == SYX_SPACING_ODD ? ONE + 1 : 2 * ONE;
    return divide_edge(spacing, factor);
}

/* Gives room for `count` more. */
static inline struct syx_corner *add_corners(struct syx_corners *out, size_t count)
{
    if (out->count + count > out->capacity)
        out->items = syx_double(out->items, out->count + count, &out->capacity, sizeof *out->items);
    out->count += count;
    return out->items + out->count - count;
}

static struct syx_corner numbered(const struct patch *patch, struct syx_corner point)
{
    return (struct syx_corner){point.first | patch->number << 24, point.second};
}

static void add_corner(const struct patch *patch, struct syx_corner point)
{
    *add_corners(patch->out, 1) = numbered(patch, point);
}

static inline void add_triangle(const struct patch *patch, struct syx_corner a, struct syx_corner b,
                                struct syx_corner c)
{
    if (patch->how->output == SYX_PATCH_POINTS)
        return;
    bool clockwise = patch->how->output == SYX_PATCH_CLOCKWISE;
    struct syx_corner *corners = add_corners(patch->out, 3);
    corners[0] = numbered(patch, a);
    corners[1] = numbered(patch, clockwise ? b : c);
    corners[2] = numbered(patch, clockwise ? c : b);
}

static void add_points(const struct patch *patch, const struct syx_corner *points, uint32_t count)
{
    for (uint32_t i = 0; patch->how->output == SYX_PATCH_POINTS && i < count; i++)
        add_corner(patch, points[i]);
}

/* Two rows being joined. Each triangle moves along one of them. */
struct seam {
    const struct patch *patch;
    const struct syx_corner *outer, *inner;
};

static void step_outer(struct seam *seam)
{
    add_triangle(seam->patch, seam->outer[0], seam->outer[1], *seam->inner);
    seam->outer++;
}

static void step_inner(struct seam *seam)
{
    add_triangle(seam->patch, seam->inner[0], *seam->outer, seam->inner[1]);
    seam->inner++;
}

/* Of the 32 places in half an edge, the number of points that the half must exceed to have this one. */
static uint32_t arrival(uint32_t slot)
{
    return slot ? (slot + 32) >> (__builtin_ctz(slot) + 1) : 0;
}

/* Joins rows with any two factors, taking their points in the order in which rising factors add them. */
static void stitch_transition(struct seam seam, const struct division *outer, const struct division *inner)
{
    uint32_t outer_half = outer->half_points - outer->odd, inner_half = inner->half_points - inner->odd;
    for (uint32_t slot = 0; slot < 32; slot++) {
        if (slot && arrival(slot) < inner_half)
            step_inner(&seam);
        if (arrival(slot) < outer_half)
            step_outer(&seam);
    }
    if (inner->odd)
        step_inner(&seam);
    if (outer->odd)
        step_outer(&seam);
    for (uint32_t slot = 32; slot--;) {
        if (arrival(slot) < outer_half)
            step_outer(&seam);
        if (slot && arrival(slot) < inner_half)
            step_inner(&seam);
    }
}

/* Which of the cells between two even rows step along the outer one first. */
enum diagonals { MIRRORED, FORWARD, FORWARD_BUT_MIDDLE };

static void stitch_cells(struct seam *seam, uint32_t cells, enum diagonals diagonals)
{
    for (uint32_t i = 0; i < cells; i++) {
        bool inner_first =
            diagonals == MIRRORED ? i < (cells + 1) / 2 : diagonals == FORWARD_BUT_MIDDLE && i == cells / 2;
        if (inner_first)
            step_inner(seam);
        step_outer(seam);
        if (!inner_first)
            step_inner(seam);
    }
}

/* The outer row is longer by a segment at each end. */
static void stitch_regular(struct seam seam, uint32_t cells, enum diagonals diagonals)
{
    step_outer(&seam);
    stitch_cells(&seam, cells, diagonals);
    step_outer(&seam);
}

/* Edges 0, 1 and 2 are at u = 0, v = 0 and w = 0. */
static struct side triangle_side(const struct division *division, uint32_t edge, uint32_t ring)
{
    struct side side = {.segments = division->segments - 2 * ring};
    uint32_t in = (place(division, ring) * TWO_THIRDS + HALF) / ONE;
    for (uint32_t i = 0; i <= side.segments; i++) {
        uint32_t along = place(division, edge == 1 ? ring + i : ring + side.segments - i) - (in + 1) / 2;
        const struct syx_corner points[] = {{in, along}, {along, in}, {along, ONE - along - in}};
        side.points[i] = side.segments ? points[edge] : (struct syx_corner){THIRD, THIRD};
    }
    return side;
}

/* Edges 0 to 3 are at u = 0, v = 0, u = 1 and v = 1. */
static struct side quad_side(const struct division *along, const struct division *across, uint32_t edge,
                             uint32_t ring)
{
    struct side side = {.segments = along->segments - 2 * ring};
    uint32_t in = place(across, edge < 2 ? ring : across->segments - ring);
    for (uint32_t i = 0; i <= side.segments; i++) {
        uint32_t at = place(along, edge == 1 || edge == 2 ? ring + i : ring + side.segments - i);
        side.points[i] = edge % 2 ? (struct syx_corner){at, in} : (struct syx_corner){in, at};
    }
    return side;
}

/* Rounding may put a ring's corner in two places. That of the side which starts there stands. */
static void close_ring(struct side *sides, uint32_t count)
{
    for (uint32_t edge = 0; edge < count; edge++)
        sides[edge].points[sides[edge].segments] = sides[(edge + 1) % count].points[0];
}

static void cut_triangle(const struct patch *patch, const struct division outer[3],
                         const struct division *inside)
{
    struct side last[3], next[3];
    for (uint32_t edge = 0; edge < 3; edge++) {
        last[edge] = triangle_side(&outer[edge], edge, 0);
        add_points(patch, last[edge].points, last[edge].segments);
    }
    for (uint32_t ring = 1; inside && ring <= inside->segments / 2; ring++) {
        for (uint32_t edge = 0; edge < 3; edge++)
            next[edge] = triangle_side(inside, edge, ring);
        close_ring(next, 3);
        for (uint32_t edge = 0; edge < 3; edge++) {
            struct seam seam = {patch, last[edge].points, next[edge].points};
            if (ring == 1)
                stitch_transition(seam, &outer[edge], inside);
            else
                stitch_regular(seam, next[edge].segments, MIRRORED);
            add_points(patch, next[edge].points, SYX_MAX(next[edge].segments, !edge));
        }
        memcpy(last, next, sizeof last);
    }
    if (last[0].segments)
        add_triangle(patch, last[0].points[0], last[1].points[0], last[2].points[0]);
}

/* What is left within the last ring: a row of cells, or only a row of points. */
static void cut_middle(const struct patch *patch, const struct side sides[4], const struct division inside[2])
{
    bool tall = sides[0].segments >= sides[1].segments;
    const struct side *side = &sides[!tall];
    struct syx_corner opposite[MOST_SEGMENTS + 1];
    for (uint32_t i = 0; i <= side->segments; i++)
        opposite[i] = side[2].points[side->segments - i];
    if (!sides[tall].segments)
        add_points(patch, side->points, side->segments + 1);
    else
        stitch_cells(&(struct seam){patch, side->points, opposite}, side->segments,
                     tall && (!inside || inside[1].odd) ? FORWARD_BUT_MIDDLE : FORWARD);
}

static void cut_quad(const struct patch *patch, const struct division outer[4],
                     const struct division inside[2])
{
    struct side last[4], next[4];
    for (uint32_t edge = 0; edge < 4; edge++) {
        last[edge] = quad_side(&outer[edge], &outer[edge], edge, 0);
        add_points(patch, last[edge].points, last[edge].segments);
    }
    for (uint32_t ring = 1; inside && 2 * ring <= SYX_MIN(inside[0].segments, inside[1].segments); ring++) {
        for (uint32_t edge = 0; edge < 4; edge++)
            next[edge] = quad_side(&inside[!(edge % 2)], &inside[edge % 2], edge, ring);
        for (uint32_t edge = 0; edge < 4; edge++) {
            struct seam seam = {patch, last[edge].points, next[edge].points};
            if (ring == 1)
                stitch_transition(seam, &outer[edge], &inside[!(edge % 2)]);
            else
                stitch_regular(seam, next[edge].segments, MIRRORED);
            add_points(patch, next[edge].points,
                       next[0].segments && next[1].segments ? next[edge].segments : 0);
        }
        memcpy(last, next, sizeof last);
    }
    cut_middle(patch, last, inside);
}

static void cut_lines(const struct patch *patch, const struct division *along, const struct division *lines)
{
    bool points = patch->how->output == SYX_PATCH_POINTS;
    for (uint32_t line = 0; line < lines->segments; line++)
        for (uint32_t i = 0; i < (points ? along->segments + 1 : 2 * along->segments); i++)
            add_corner(patch,
                       (struct syx_corner){place(along, points ? i : (i + 1) / 2), place(lines, line)});
}

void syx_tessellate(const struct syx_tessellation *how, const float *factors, uint32_t patch_number,
                    struct syx_corners *out)
{
    const struct patch patch = {how, patch_number, out};
    uint32_t edges = 2 + how->domain;
    struct division divisions[6] = {0};
    bool whole = true;
    for (uint32_t i = 0; i < edges + how->domain; i++) {
        if (i < edges && !(factors[i] > 0))
            return;
        enum syx_spacing spacing = how->domain == SYX_DOMAIN_LINES && i ? SYX_SPACING_INTEGER : how->spacing;
        uint32_t factor = fix_factor(how, spacing, factors[i]);
        divisions[i] = i < edges ? divide_edge(spacing, factor) : divide_inside(spacing, factor);
        whole &= factor == ONE;
    }
    if (how->domain == SYX_DOMAIN_LINES)
        cut_lines(&patch, &divisions[0], &divisions[1]);
    else
        (how->domain == SYX_DOMAIN_QUAD ? cut_quad : cut_triangle)(&patch, divisions,
                                                                   whole ? NULL : &divisions[edges]);
}
