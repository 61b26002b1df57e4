typedef struct { char tag; float2 at; } Point;
__constant int steps[2] = {1, -1};

float length_of(__global const Point *point) { return length(point->at); }

__kernel void choose(__global Point *points, __global float *left, __global float *right) {
    int i = get_global_id(0);
    __global float *side = points[i].tag ? left : right;
    switch (i % 3) {
        case 0: side += steps[i & 1];
        default: side[i] = length_of(points + i);
    }
    points[0] = points[i];
}
