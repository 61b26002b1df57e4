//! The language that a kernel is written in, which also decides the API of its launch.

use ndrange_text::{Terms, without_comments};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::values::Experiment;

/// The first kind of mark that a source has decides, so that `threadIdx` in an OpenCL kernel is a mistake there.
const MARKS: [(Language, &[&str]); 5] = [
    (Language::Cuda, &["__global__ void", "void __global__", "<<<"]),
    (Language::OpenCl, &["__kernel", "kernel void"]),
    (Language::Wgsl, &["@compute", "@workgroup_size", "@binding"]),
    (Language::OpenCl, &["get_global_id", "get_local_id"]),
    (Language::Cuda, &["__global__", "__device__", "threadIdx", "blockIdx"]),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    #[default]
    OpenCl,
    Cuda,
    Wgsl,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::OpenCl, Self::Cuda, Self::Wgsl];

    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL C",
            Self::Cuda => "CUDA",
            Self::Wgsl => "WGSL",
        }
    }

    pub fn terms(self) -> &'static Terms {
        match self {
            Self::OpenCl => &Terms::OPENCL,
            Self::Cuda => &Terms::CUDA,
            Self::Wgsl => &Terms::WGSL,
        }
    }

    /// The API that launches a kernel in it.
    pub fn api(self) -> &'static str {
        match self {
            Self::OpenCl => "OpenCL",
            Self::Cuda => "CUDA",
            Self::Wgsl => "WebGPU",
        }
    }

    pub fn of_source(source: &str) -> Self {
        let code = without_comments(source);
        for (language, marks) in MARKS {
            if marks.iter().any(|mark| has_mark(&code, mark)) {
                return language;
            }
        }
        Self::OpenCl
    }
}

/// A mark that starts with a letter does not count as the end of a longer name.
fn has_mark(code: &str, mark: &str) -> bool {
    let is_word = mark.starts_with(char::is_alphabetic);
    let continues_name = |offset: usize| code[..offset].ends_with(|last: char| last == '_' || last.is_alphanumeric());
    code.match_indices(mark).any(|(offset, _)| !(is_word && continues_name(offset)))
}

impl Experiment {
    /// The language that it names, if that can be read.
    pub fn chosen_language(&self) -> Option<Language> {
        Language::ALL.into_iter().find(|language| language.key().eq_ignore_ascii_case(self.get(Key::Language).trim()))
    }

    pub fn language(&self) -> Language {
        self.chosen_language()
            .unwrap_or_else(|| Language::of_source(&KernelText::of(self).unpacked().unwrap_or_default()))
    }
}
