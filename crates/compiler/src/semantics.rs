//! What differs between the languages. Code asks for the difference that it cares about, never for the language.
//!
//! A difference that a front end can spell out in the IR has no field. For example, the WGSL front end guards each
//! divisor itself, so the IR's division means the same in every language.

/// The rules of one language, and of the API that launches its kernels.
#[derive(Debug)]
pub struct Semantics {
    /// The width of a pointer in memory, and of `size_t`.
    pub pointer_bits: u32,
    /// Whether a work-group's local memory starts as zeros, rather than with no value.
    pub zeroes_local_memory: bool,
    /// Whether a barrier excuses the work-items that have returned. Otherwise to end early is a fault.
    pub barrier_skips_ended_items: bool,
    /// Whether the language speaks of warps, and can make one wait for its own lanes.
    pub has_warps: bool,
    /// Whether a float that an integer cannot hold converts to the nearest that it can. Otherwise that is a fault.
    pub conversions_saturate: bool,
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
    pub words: Words,

    // Only the front end for C reads the rest.
    /// Whether the grammar and the rules are those of C++, with its classes, templates, references and namespaces.
    pub is_cpp: bool,
    pub library: Library,
    /// Whether a product and a sum of doubles in one expression are rounded once. nvcc's choice depends on its optimiser.
    pub fuses_doubles: bool,
    /// Whether a shift uses only the low bits of its count. Otherwise a larger count is undefined.
    pub shifts_wrap: bool,
    /// Whether a pointer may point into any memory. Otherwise its type names an address space, such as `__global`.
    pub has_generic_pointers: bool,
    /// Whether the language allows pointers to functions. This compiler never takes them, but says why it does not.
    pub has_function_pointers: bool,
    /// Whether `long long` and `long double` are types.
    pub has_long_long: bool,
    /// Whether there are image types, and built-in functions on them.
    pub has_images: bool,
    /// Whether a source holds host code too. Most of its headers are then for that code, so a missing one is no error.
    pub has_host_code: bool,
    /// Whether an unknown build option is passed over, rather than refused.
    pub ignores_unknown_options: bool,
    /// Whether a real device's `printf` misreads `%z`.
    pub printf_lacks_size_t: bool,
    /// Whether `printf` returns the number of values after its format. Otherwise it returns 0.
    pub printf_counts_values: bool,
}

/// The macros, keywords, types and functions that a language adds to C or to C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    OpenCl,
    Cuda,
}

/// What messages call things in one language, and how its source spells them.
#[derive(Debug)]
pub struct Words {
    pub language: &'static str,
    /// What is launched.
    pub kernel: &'static str,
    /// What the host gives an argument to.
    pub parameter: &'static str,
    /// The qualifier of constant memory.
    pub constant: &'static str,
    /// What makes a function a kernel.
    pub kernel_qualifier: &'static str,
    /// Another word that stands only before a function for the device.
    pub other_function_qualifier: &'static str,
    /// What stands before the type that a buffer's pointer points to, with its space.
    pub buffer_qualifier: &'static str,
}

impl Semantics {
    pub const OPENCL: Self = Self {
        pointer_bits: 32,
        zeroes_local_memory: false,
        barrier_skips_ended_items: false,
        has_warps: false,
        conversions_saturate: false,
        source_fixes_group_size: false,
        launch_counts_groups: false,
        portable_group_size: 256,
        ids_are_vectors: false,
        runs_untranslated: false,
        words: Words {
            language: "OpenCL C",
            kernel: "kernel",
            parameter: "parameter",
            constant: "__constant",
            kernel_qualifier: "__kernel",
            other_function_qualifier: "kernel",
            buffer_qualifier: "__global ",
        },
        is_cpp: false,
        library: Library::OpenCl,
        fuses_doubles: true,
        shifts_wrap: true,
        has_generic_pointers: false,
        has_function_pointers: false,
        has_long_long: false,
        has_images: true,
        has_host_code: false,
        ignores_unknown_options: false,
        printf_lacks_size_t: false,
        printf_counts_values: false,
    };

    pub const CUDA: Self = Self {
        pointer_bits: 64,
        zeroes_local_memory: false,
        barrier_skips_ended_items: true,
        has_warps: true,
        conversions_saturate: false,
        source_fixes_group_size: false,
        launch_counts_groups: true,
        portable_group_size: 1024,
        ids_are_vectors: false,
        runs_untranslated: false,
        words: Words {
            language: "CUDA",
            kernel: "kernel",
            parameter: "parameter",
            constant: "__constant__",
            kernel_qualifier: "__global__",
            other_function_qualifier: "__device__",
            buffer_qualifier: "",
        },
        is_cpp: true,
        library: Library::Cuda,
        fuses_doubles: false,
        shifts_wrap: false,
        has_generic_pointers: true,
        has_function_pointers: true,
        has_long_long: true,
        has_images: false,
        has_host_code: true,
        // Apart from those that define macros, none of nvcc's options changes what a right kernel computes.
        ignores_unknown_options: true,
        printf_lacks_size_t: true,
        printf_counts_values: true,
    };

    /// WGSL has a front end of its own, so the fields for C are never read.
    pub const WGSL: Self = Self {
        pointer_bits: 32,
        zeroes_local_memory: true,
        barrier_skips_ended_items: false,
        conversions_saturate: true,
        source_fixes_group_size: true,
        launch_counts_groups: true,
        portable_group_size: 256,
        ids_are_vectors: true,
        runs_untranslated: true,
        words: Words {
            language: "WGSL",
            kernel: "shader",
            parameter: "resource variable",
            kernel_qualifier: "@compute @workgroup_size(64)",
            ..Self::OPENCL.words
        },
        ..Self::OPENCL
    };
}
