//! Why an experiment that runs here cannot be written as a program.

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("CUDA cannot swap a __device__ variable.")]
    SwappedDeviceVariable,
    #[error("CUDA cannot split a launch. Pad it instead.")]
    SplitLaunch,
    #[error("NDRange Lab cannot write a program for a kernel that takes a struct with pointers in it.")]
    StructWithPointers,
    #[error("The buffers are too large for an exported page, which holds up to 32 MiB.")]
    TooLargeForAPage,
}
