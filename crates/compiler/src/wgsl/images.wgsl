//! How a sampler finds its texels, as OpenCL defines it. `Sampler` in crates/values has the flags.

// Each coordinate travels as 16 bits.
fn report_texel(site: u32, at: vec2i) {
    let near = clamp(at, vec2i(-32768), vec2i(32767));
    report_fault(site, (near.x & 0xffff) | (near.y << 16u));
}

// Gives the nearest sampler that is defined, and reports any other.
fn defined_sampler(flags: u32, refused: u32, site: u32) -> u32 {
    var kept = flags & ~refused;
    if (kept & 14u) >= 6u && (kept & 1u) == 0u { kept = (kept & ~14u) | 2u; }
    if kept != flags { report_fault(site, 0); }
    return kept;
}

// Two corners of the four texels that are mixed, and the share of the second.
struct ImageTaps { near: vec2i, far: vec2i, weight: vec2f }

fn image_taps(flags: u32, at: vec2f, extent: vec2i) -> ImageTaps {
    let addressing = flags & 14u;
    var spot = at;
    if addressing == 6u { spot -= floor(spot); }
    if addressing == 8u { spot = abs(spot - 2.0 * round(0.5 * spot)); }
    if (flags & 1u) != 0u { spot *= vec2f(extent); }
    let is_linear = (flags & 0x20u) != 0u;
    spot = clamp(spot - select(0.0, 0.5, is_linear), vec2f(-1e9), vec2f(1e9));
    let weight = select(vec2f(), spot - floor(spot), is_linear);
    let near = vec2i(floor(spot));
    let far = near + vec2i(weight > vec2f());
    if addressing == 6u { return ImageTaps((near + extent) % extent, (far + extent) % extent, weight); }
    if addressing == 0u || addressing == 4u { return ImageTaps(near, far, weight); }
    return ImageTaps(clamp(near, vec2i(), extent - 1), clamp(far, vec2i(), extent - 1), weight);
}
