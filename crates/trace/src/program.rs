//! A visitor's kernel as work for the GPU.

/// Groups of one shape. The shader adds its workgroup's x to the `u32` at binding 0 to number them.
#[derive(Clone, Debug)]
pub struct Piece {
    pub wgsl: String,
    pub groups: u32,
    pub group_items: u32,
}

/// A storage buffer. Its length is a multiple of 4, and not 0.
#[derive(Clone, Debug)]
pub struct Binding {
    pub bytes: Vec<u8>,
    pub writable: bool,
}

#[derive(Clone, Debug)]
pub struct GpuProgram {
    /// They run in order.
    pub pieces: Vec<Piece>,
    /// From binding 1 on. The first word of the first is set when the kernel gives up.
    pub bindings: Vec<Binding>,
    /// Whether a work-item may take long, so that the launch must be fed to the GPU a little at a time.
    pub may_be_slow: bool,
}
