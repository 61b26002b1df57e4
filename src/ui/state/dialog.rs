//! What the page's one dialog can hold.

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Open,
    Share,
    Help,
    Kernels,
    Gallery,
}
