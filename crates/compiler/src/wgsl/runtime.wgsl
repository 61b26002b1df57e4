//! What a translated kernel needs around it. `translation.rs` adds the constants in capitals. A shader gets only
//! the declarations that it uses. A blank line ends each.

// A large launch takes several dispatches, and each counts its groups from 0.
@group(0) @binding(0) var<uniform> groups_before: u32;

// The groups before this dispatch, and then the arguments that change from round to round.
@group(0) @binding(0) var<uniform> of_this_round: vec4u;

var<private> global_id: vec3u;

var<private> local_id: vec3u;

// Gives the group's ID, which must travel as an argument for WGSL to know that a whole group shares it.
fn enter_group(number: u32, local: vec3u) -> vec3u {
    let row = number / GROUPS.x;
    let group = FIRST_GROUP + vec3u(number % GROUPS.x, row % GROUPS.y, row / GROUPS.y);
    local_id = local;
    global_id = GLOBAL_OFFSET + group * ENQUEUED_LOCAL_SIZE + local;
    return group;
}

fn along(axis: u32, values: vec3u, beyond: u32) -> u32 { return vec4u(values, beyond)[min(axis, 3u)]; }

fn get_work_dim() -> u32 { return WORK_DIM; }

fn get_global_id(axis: u32) -> u32 { return along(axis, global_id, 0u); }

fn get_local_id(axis: u32) -> u32 { return along(axis, local_id, 0u); }

fn get_group_id(axis: u32, group_id: vec3u) -> u32 { return along(axis, group_id, 0u); }

fn get_global_size(axis: u32) -> u32 { return along(axis, GLOBAL_SIZE, 1u); }

fn get_local_size(axis: u32) -> u32 { return along(axis, LOCAL_SIZE, 1u); }

fn get_enqueued_local_size(axis: u32) -> u32 { return along(axis, ENQUEUED_LOCAL_SIZE, 1u); }

fn get_num_groups(axis: u32) -> u32 { return along(axis, NUM_GROUPS, 1u); }

fn get_global_offset(axis: u32) -> u32 { return along(axis, GLOBAL_OFFSET, 0u); }

fn get_global_linear_id() -> u32 {
    let id = global_id - GLOBAL_OFFSET;
    return id.x + GLOBAL_SIZE.x * (id.y + GLOBAL_SIZE.y * id.z);
}

fn get_local_linear_id() -> u32 { return local_id.x + LOCAL_SIZE.x * (local_id.y + LOCAL_SIZE.y * local_id.z); }

// A site is a place in the source where something can go wrong. It keeps the first few global IDs and indices.
struct Site { count: atomic<u32>, first: array<vec4u, 16> }

struct Report { last_line: atomic<u32>, reason: atomic<u32>, sites: array<Site> }

@group(0) @binding(1) var<storage, read_write> report: Report;

fn report_fault(site: u32, at: i32) {
    let place = atomicAdd(&report.sites[site].count, 1u);
    if place < 16u { report.sites[site].first[place] = vec4u(global_id, u32(at)); }
}

// A card's shifts use all of their count, where WGSL's wrap round.
fn cl_shift_left_u32(a: u32, count: u32) -> u32 { return select(0u, a << (count & 31u), count < 32u); }

fn cl_shift_left_i32(a: i32, count: i32) -> i32 { return i32(cl_shift_left_u32(u32(a), u32(count))); }

fn cl_shift_right_u32(a: u32, count: u32) -> u32 { return select(0u, a >> (count & 31u), count < 32u); }

fn cl_shift_right_i32(a: i32, count: i32) -> i32 { return a >> min(u32(count), 31u); }

// An index times a stride. It sticks when far out, so that it cannot wrap back into bounds.
fn scaled(index: i32, stride: i32) -> i32 {
    let far = 0x30000000 / abs(stride);
    return clamp(index, -far, far) * stride;
}

// The address behind a pointer that may point into several objects.
fn address_of(pointer: vec2i, grain: i32) -> u32 { return u32(pointer.x + pointer.y * grain); }

// The budget that ends endless loops. Once one work-item has used it up, all the others stop too.
var<private> steps_taken: u32;

var<private> next_look: u32 = 8192u;

fn give_up(line: u32) {
    atomicCompareExchangeWeak(&report.last_line, 0u, line);
    if atomicLoad(&report.last_line) == 0u { atomicStore(&report.last_line, line); }
    next_look = 0u;
}

fn give_up_because(reason: u32, line: u32) {
    atomicMax(&report.reason, reason);
    give_up(line);
}

fn out_of_steps(cost: u32, line: u32) -> bool {
    steps_taken += cost;
    if steps_taken < next_look { return false; }
    if steps_taken > STEP_BUDGET || atomicLoad(&report.last_line) != 0u {
        give_up(line);
        return true;
    }
    next_look = steps_taken + 8192u;
    return false;
}

var<workgroup> stop_votes: atomic<u32>;

var<workgroup> group_stops: u32;

var<workgroup> first_items_value: u32;

// WGSL takes a value from shared memory to be the same for a whole group only if it is loaded in this way.
fn value_for_the_group(value: u32) -> u32 {
    if get_local_linear_id() == 0u { first_items_value = value; }
    return workgroupUniformLoad(&first_items_value);
}

fn for_the_group(test: bool) -> bool { return value_for_the_group(u32(test)) != 0u; }

// A loop with a barrier must end for the whole group at once, so now and then the group takes a vote.
fn group_out_of_steps(turns: ptr<function, u32>, cost: u32, line: u32) -> bool {
    steps_taken += cost;
    if *turns % 64u == 63u {
        if out_of_steps(0u, line) { atomicStore(&stop_votes, 1u); }
        workgroupBarrier();
        if get_local_linear_id() == 0u { group_stops = atomicLoad(&stop_votes); }
        if workgroupUniformLoad(&group_stops) != 0u { return true; }
    }
    *turns += 1u;
    return false;
}

// For a loop whose result decides on a barrier. It counts for itself, so that the count is the same in a whole group.
fn out_of_turns(turns: ptr<function, u32>, cost: u32, line: u32) -> bool {
    steps_taken += cost;
    *turns += cost;
    if *turns > STEP_BUDGET / 64u {
        give_up(line);
        return true;
    }
    return false;
}
