#version 450

/* A patch is known by its number alone. */
void main()
{
}
