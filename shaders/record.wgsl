//! A line that ends in `//? name` is kept only where that feature is in use: see src/gpu/shader.rs.
enable subgroups; //? enable
//? enable
// Each invocation writes down the IDs that it was given.
@compute @workgroup_size(1, 1, 1)
fn record_ids(
    @builtin(global_invocation_id) global_id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(subgroup_id) subgroup: u32, //? subgroup_id
    @builtin(subgroup_invocation_id) lane: u32, //? subgroups
    @builtin(subgroup_size) width: u32, //? subgroups
) {
    let arrival = atomicAdd(&arrivals, 1u); //? arrival
    // A large or non-uniform launch takes several dispatches, and each counts from 0.
    let global = dispatch.first_item + global_id;
    let group = dispatch.first_group + group_id;
    let local = local_id;

    var rest = local_index;
    let leads = subgroupBroadcastFirst(lane) == lane; //? subgroups
    // This browser has no subgroup_id, so each subgroup draws a number. //? numbering
    var ticket = 0u; //? numbering
    if leads { ticket = atomicAdd(&subgroups_seen, 1u); } //? numbering
    let subgroup = subgroupBroadcastFirst(ticket); //? numbering
    rest |= (subgroup << 11u) | (lane << 20u) | (firstTrailingBit(width) << 27u) | (u32(leads) << 30u); //? subgroups
    let intact = fits(global, dispatch.global) && fits(local, dispatch.local)
        && fits(group, dispatch.group) && local_index < 2048u;

    let slot = dispatch.first_slot + global_id.x + dispatch.size.x * (global_id.y + dispatch.size.y * global_id.z);
    records[slot] = Record(
        pack(global, dispatch.global),
        pack(local, dispatch.local) | pack(group, dispatch.group),
        rest | (u32(intact) << 31u),
        arrival, //? arrival
    );
}

// The IDs are packed into 12 bytes, so that 16,777,216 records fit in a browser tab.
struct Record {
    global: u32,
    local_and_group: u32,
    rest: u32,
    arrival: u32, //? arrival
}

// Where the x, y and z of one ID lie in a word.
struct Field {
    shift: vec3u,
    mask: vec3u,
}

fn pack(id: vec3u, field: Field) -> u32 {
    let placed = (id & field.mask) << field.shift;
    return placed.x | placed.y | placed.z;
}

fn fits(id: vec3u, field: Field) -> bool {
    return all(id <= field.mask);
}

struct Dispatch {
    first_item: vec3u,
    first_group: vec3u,
    size: vec3u,
    first_slot: u32,
    global: Field,
    local: Field,
    group: Field,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<storage, read_write> records: array<Record>;
@group(0) @binding(2) var<storage, read_write> arrivals: atomic<u32>; //? arrival
var<workgroup> subgroups_seen: atomic<u32>; //? numbering
