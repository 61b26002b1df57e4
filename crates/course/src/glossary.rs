//! The glossary, which gives each term as OpenCL, CUDA and WebGPU say it.

use crate::mistake::Mistakes;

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
        let [opencl, cuda, webgpu, meaning] = Vec::from_iter(line.split(" | "))[..] else {
            mistakes.add(number, "A term is written “OpenCL | CUDA | WebGPU | meaning”.");
            continue;
        };
        terms.push(Term { opencl: opencl.into(), cuda: cuda.into(), webgpu: webgpu.into(), meaning: meaning.into() });
    }
    terms
}
