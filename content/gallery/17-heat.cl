// Heat: a hot spot circles on a plate, and in each round every cell takes after its neighbours.
// Launch: global=64x48&local=8x8&repeat=240&swap=[["heat","next"]]&buffers={"heat":{"fill":0}}&args=[null,null,null,null,{"value":"0.02 * round"}]
__kernel void diffuse(__global const float *heat, __global float *next, int width, int height, float angle) {
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x >= width || y >= height) return;
    bool is_edge = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    float mean = is_edge ? 0.0f : (heat[i] + heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width]) / 5.0f;
    float2 away = (float2)(x - width / 2, y - height / 2) - 0.3f * height * (float2)(cos(angle), sin(angle));
    next[i] = mean + 1.0f / (1.0f + dot(away, away) * dot(away, away));
}
