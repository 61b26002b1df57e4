//! The two kinds of C that the front end reads.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    OpenCl,
    Cuda,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL C",
            Self::Cuda => "CUDA",
        }
    }
}
