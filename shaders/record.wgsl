//! A template: crates/gpu/src/shader.rs fills in the constants and chooses among the tagged lines.
enable subgroups; //? enable
//? enable
// Each invocation writes down the IDs that it was given.
@compute @workgroup_size(1, 1, 1)
fn record_ids(
    @builtin(global_invocation_id) global_id: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
    @builtin(workgroup_id) group_id: vec3u,
    @builtin(local_invocation_index) local_index: u32,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(subgroup_id) subgroup: u32, //? subgroup_id
    @builtin(subgroup_invocation_id) lane: u32, //? subgroups
    @builtin(subgroup_size) width: u32, //? subgroups
) {
    var record: Record;
    record.arrival = atomicAdd(&arrivals, 1u); //? arrival
    // A large or non-uniform launch takes several dispatches, and each counts from 0.
    record.global = dispatch.first_item + dot(global_id, GLOBAL_PLACES);
    record.group_and_local = dispatch.first_group + dot(group_id, GROUP_PLACES) + dot(local_id, LOCAL_PLACES);
    record.rest = local_index;
//? subgroups
    let leads = subgroupBroadcastFirst(lane) == lane; //? subgroups
    // This browser has no subgroup_id, so each subgroup draws a number. //? numbering
    var ticket = 0u; //? numbering
    if leads { ticket = atomicAdd(&subgroups_seen, 1u); } //? numbering
    let subgroup = subgroupBroadcastFirst(ticket); //? numbering
    record.rest |= (subgroup << 11u) | (lane << 20u) | (countOneBits(width - 1u) << 27u) | (u32(leads) << 30u); //? subgroups

    // An ID out of range would spill into its neighbour's bits, so the top bit vouches for them all.
    let size = groups * GROUP_SIZE;
    let in_range = all((global_id < size) & (local_id < GROUP_SIZE) & (group_id < groups));
    record.rest |= u32(in_range & (local_index < 2048u)) << 31u;

    records[dispatch.first_slot + global_id.x + size.x * (global_id.y + size.y * global_id.z)] = record;
}

const GROUP_SIZE = vec3u();

// The place values of x, y and z. IDs share words, so that 16,777,216 records fit in a browser tab.
const GLOBAL_PLACES = vec3u();
const LOCAL_PLACES = vec3u();
const GROUP_PLACES = vec3u();

struct Record {
    global: u32,
    group_and_local: u32,
    rest: u32,
    arrival: u32, //? arrival
}

// Where this dispatch starts. The two IDs are packed as in a record.
struct Dispatch {
    first_item: u32,
    first_group: u32,
    first_slot: u32,
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<storage, read_write> records: array<Record>;
@group(0) @binding(2) var<storage, read_write> arrivals: atomic<u32>; //? arrival
var<workgroup> subgroups_seen: atomic<u32>; //? numbering
