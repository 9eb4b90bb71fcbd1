/* The arithmetic of examples/demo/vector.h. Its sine is not the true one, and the picture shows that. */

float square(float x)
{
    return x * x;
}

float saturate(float x)
{
    return clamp(x, 0, 1);
}

float ease(float x)
{
    return smoothstep(0, 1, x);
}

float sine(float turns)
{
    float x = 1 - 2 * fract(turns), parabola = 4 * x * (1 - abs(x));
    return parabola * (0.775 + 0.225 * abs(parabola));
}

float cosine(float turns)
{
    return sine(turns + 0.25);
}

/* A corner of the square from -1 to 1, drawn as a strip of four vertices. */
vec2 corner(int index)
{
    return vec2(index & 1, index >> 1) * 2 - 1;
}
