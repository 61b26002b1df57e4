//! The words that each API has for the same things, and the features that decide which advice suits it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    /// The full term. `item` is its short form, which only OpenCL has.
    pub work_item: &'static str,
    pub item: &'static str,
    pub group: &'static str,
    pub subgroup: &'static str,
    pub local_memory: &'static str,
    pub local_size: &'static str,
    pub local_ids: &'static str,
    /// The call that orders a group's accesses to local memory.
    pub local_barrier: &'static str,
    /// The call that orders a group's accesses to global memory.
    pub global_barrier: &'static str,
    pub atomic_add: &'static str,
    /// The code for the ID that differs between neighbouring lanes.
    pub fastest_id: &'static str,
    /// Whether each kind of memory has a barrier function of its own.
    pub has_barrier_for_each_memory: bool,
    /// Whether a texel is read by its coordinates alone, with no sampler that could clamp them.
    pub loads_texels_without_sampler: bool,
}

impl Terms {
    pub const OPENCL: Self = Self {
        work_item: "work-item",
        item: "item",
        group: "group",
        subgroup: "subgroup",
        local_memory: "local memory",
        local_size: "local size",
        local_ids: "local IDs",
        local_barrier: "barrier(CLK_LOCAL_MEM_FENCE)",
        global_barrier: "barrier(CLK_GLOBAL_MEM_FENCE)",
        atomic_add: "atomic_add",
        fastest_id: "get_global_id(0)",
        has_barrier_for_each_memory: false,
        loads_texels_without_sampler: false,
    };
    pub const CUDA: Self = Self {
        work_item: "thread",
        item: "thread",
        group: "block",
        subgroup: "warp",
        local_memory: "shared memory",
        local_size: "block size",
        local_ids: "thread indices",
        local_barrier: "__syncthreads()",
        global_barrier: "__syncthreads()",
        atomic_add: "atomicAdd",
        fastest_id: "threadIdx.x",
        has_barrier_for_each_memory: false,
        loads_texels_without_sampler: false,
    };
    pub const WGSL: Self = Self {
        work_item: "invocation",
        item: "invocation",
        group: "workgroup",
        subgroup: "subgroup",
        local_memory: "workgroup memory",
        local_size: "workgroup size",
        local_ids: "local IDs",
        local_barrier: "workgroupBarrier()",
        global_barrier: "storageBarrier()",
        atomic_add: "atomicAdd",
        fastest_id: "global_invocation_id.x",
        has_barrier_for_each_memory: true,
        loads_texels_without_sampler: true,
    };
}

/// With its first letter as a capital.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    let Some(first) = letters.next() else { return String::new() };
    first.to_uppercase().chain(letters).collect()
}
