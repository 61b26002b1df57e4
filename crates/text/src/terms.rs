//! The words that each API has for the same things.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    /// The full term. `item` is its short form, which only OpenCL has.
    pub work_item: &'static str,
    pub item: &'static str,
    pub group: &'static str,
    pub subgroup: &'static str,
    pub local_memory: &'static str,
    pub local_size: &'static str,
    /// The rest are code. A barrier is for local memory, and then for global.
    pub barriers: [&'static str; 2],
    pub atomic_add: &'static str,
    pub fastest_id: &'static str,
}

impl Terms {
    pub const OPENCL: Self = Self {
        work_item: "work-item",
        item: "item",
        group: "group",
        subgroup: "subgroup",
        local_memory: "local memory",
        local_size: "local size",
        barriers: ["barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)"],
        atomic_add: "atomic_add",
        fastest_id: "get_global_id(0)",
    };
    pub const CUDA: Self = Self {
        work_item: "thread",
        item: "thread",
        group: "block",
        subgroup: "warp",
        local_memory: "shared memory",
        local_size: "block size",
        barriers: ["__syncthreads()"; 2],
        atomic_add: "atomicAdd",
        fastest_id: "threadIdx.x",
    };
    pub const WGSL: Self = Self {
        work_item: "invocation",
        item: "invocation",
        group: "workgroup",
        subgroup: "subgroup",
        local_memory: "workgroup memory",
        local_size: "workgroup size",
        barriers: ["workgroupBarrier()", "storageBarrier()"],
        atomic_add: "atomicAdd",
        fastest_id: "global_invocation_id.x",
    };
}

/// With its first letter as a capital.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
