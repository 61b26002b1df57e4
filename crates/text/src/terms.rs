//! The words that each API has for the same things.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub item: &'static str,
    pub group: &'static str,
    pub subgroup: &'static str,
    pub local_memory: &'static str,
    /// The rest are code. A barrier is for local memory, and then for global.
    pub barriers: [&'static str; 2],
    pub atomic_add: &'static str,
    pub fastest_id: &'static str,
}

impl Terms {
    pub const OPENCL: Self = Self {
        item: "item",
        group: "group",
        subgroup: "subgroup",
        local_memory: "local memory",
        barriers: ["barrier(CLK_LOCAL_MEM_FENCE)", "barrier(CLK_GLOBAL_MEM_FENCE)"],
        atomic_add: "atomic_add",
        fastest_id: "get_global_id(0)",
    };
    pub const CUDA: Self = Self {
        item: "thread",
        group: "block",
        subgroup: "warp",
        local_memory: "shared memory",
        barriers: ["__syncthreads()"; 2],
        atomic_add: "atomicAdd",
        fastest_id: "threadIdx.x",
    };
}

/// With its first letter as a capital.
pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
