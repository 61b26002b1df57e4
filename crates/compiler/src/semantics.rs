//! What differs between the languages. Code asks for the difference that it cares about, never for the language.
//!
//! A difference that a front end can spell out in the IR has no field. For example, the WGSL front end guards each
//! divisor itself, so the IR's division means the same in every language.

/// The rules of one language, and of the API that launches its kernels.
#[derive(Debug)]
pub struct Semantics {
    /// The width of a pointer in memory, and of `size_t`.
    pub pointer_bits: u32,
    /// Whether a translation to WGSL computes `long` and `double` in 32 bits. Otherwise they keep a kernel off the
    /// GPU. It is set where ordinary code cannot avoid them, because `size_t` and `0.5` have 64 bits.
    pub narrows_wide_numbers: bool,
    /// Whether a work-group's local memory starts as zeros, rather than with no value.
    pub zeroes_local_memory: bool,
    /// Whether a barrier waits only for the work-items that have not ended. Otherwise to end early is a fault.
    pub barrier_skips_ended_items: bool,
    /// Whether every kernel's source states its group size, so that a launch cannot choose one.
    pub source_fixes_group_size: bool,
    /// Whether a launch gives the number of groups, rather than of work-items. Such a launch has no NULL group size.
    pub launch_counts_groups: bool,
    /// The most work-items in a group that every device for this language takes.
    pub portable_group_size: u64,
    /// Whether an ID arrives as a vector of all three axes, so that reading it does not tell which axes are meant.
    pub ids_are_vectors: bool,
    /// Whether WebGPU takes the source as it is. Otherwise the GPU runs a translation.
    pub runs_untranslated: bool,
    /// Whether a sampler can give a border colour outside the image (`CLK_ADDRESS_CLAMP`).
    pub samplers_have_border: bool,
    pub words: Words,
}

/// What messages call things in one language.
#[derive(Debug)]
pub struct Words {
    pub language: &'static str,
    /// What is launched.
    pub kernel: &'static str,
    /// What the host gives an argument to.
    pub parameter: &'static str,
}

impl Semantics {
    pub const OPENCL: Self = Self {
        pointer_bits: 32,
        narrows_wide_numbers: false,
        zeroes_local_memory: false,
        barrier_skips_ended_items: false,
        source_fixes_group_size: false,
        launch_counts_groups: false,
        portable_group_size: 256,
        ids_are_vectors: false,
        runs_untranslated: false,
        samplers_have_border: true,
        words: Words { language: "OpenCL C", kernel: "kernel", parameter: "parameter" },
    };

    pub const CUDA: Self = Self {
        pointer_bits: 64,
        narrows_wide_numbers: true,
        zeroes_local_memory: false,
        barrier_skips_ended_items: true,
        source_fixes_group_size: false,
        launch_counts_groups: true,
        portable_group_size: 1024,
        ids_are_vectors: false,
        runs_untranslated: false,
        samplers_have_border: true,
        words: Words { language: "CUDA", kernel: "kernel", parameter: "parameter" },
    };

    pub const WGSL: Self = Self {
        pointer_bits: 32,
        narrows_wide_numbers: false,
        zeroes_local_memory: true,
        barrier_skips_ended_items: false,
        source_fixes_group_size: true,
        launch_counts_groups: true,
        portable_group_size: 256,
        ids_are_vectors: true,
        runs_untranslated: true,
        samplers_have_border: false,
        words: Words { language: "WGSL", kernel: "shader", parameter: "resource variable" },
    };
}
