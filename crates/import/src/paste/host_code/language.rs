//! The languages that host code is written in.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostLanguage {
    /// With C++, CUDA, Java and Rust, whose arithmetic is alike.
    C,
    Python,
    JavaScript,
}
