//! Each term in the three vocabularies.

use crate::section::Mistakes;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub opencl: String,
    pub cuda: String,
    pub webgpu: String,
    pub meaning: String,
}

pub(crate) fn read_glossary(file: &str, mistakes: &mut Mistakes) -> Vec<Term> {
    let mut terms = Vec::new();
    for (number, line) in (1..).zip(file.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        match <[String; 4]>::try_from(Vec::from_iter(line.split(" | ").map(String::from))) {
            Ok([opencl, cuda, webgpu, meaning]) => terms.push(Term { opencl, cuda, webgpu, meaning }),
            Err(_) => mistakes.add(number, "A term is written “OpenCL | CUDA | WebGPU | meaning”."),
        }
    }
    terms
}
