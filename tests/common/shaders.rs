//! The WGSL test shaders, which the browser tests share.

use super::cuda::sections;

const SHADERS: &str = include_str!("../data/wgsl-shaders.txt");

pub fn launch() -> &'static str {
    SHADERS.split_once("\nlaunch:").unwrap().1.trim_start().lines().next().unwrap()
}

/// The body starts on line 10, if what stands outside takes one line.
pub fn in_harness(text: &str) -> String {
    let (outside, inside) = text.split_once("\n--\n").unwrap_or(("", text));
    let harness = SHADERS.split_once("\nharness:\n").unwrap().1.split("\n\n").next().unwrap();
    harness.replace("OUTSIDE", outside).replace("INSIDE", inside)
}

/// Each name and source.
pub fn all() -> impl Iterator<Item = (&'static str, String)> {
    sections(SHADERS).map(|(name, text)| (name, in_harness(text)))
}
