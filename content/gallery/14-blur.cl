// Blur: each pixel of an image becomes the mean of 25. Drop a picture of your own on the page.
// Launch: global=256x192&local=16x16&args=[{"file":"landscape"},null]
__constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void blur(__read_only image2d_t picture, __write_only image2d_t blurred) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    if (any(at >= get_image_dim(blurred))) return;
    float4 sum = 0.0f;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += read_imagef(picture, nearest, at + (int2)(dx, dy));
    write_imagef(blurred, at, sum / 25.0f);
}
