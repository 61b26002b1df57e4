//! The API that a kernel and its launch are written for, and that API's own rules for a launch.

use ndrange_launch::{GroupLimits, Launch, product};
use ndrange_text::{AXIS_NAMES, Terms, grouped, without_comments};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::kernel_text::KernelText;
use crate::key::Key;
use crate::problem::{Code, Problem};
use crate::values::Experiment;

const CUDA_GRID: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];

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
        ["OpenCL C", "CUDA", "WGSL"][self as usize]
    }

    pub fn terms(self) -> &'static Terms {
        [&Terms::OPENCL, &Terms::CUDA, &Terms::WGSL][self as usize]
    }

    /// What a host calls to launch a kernel in it.
    pub fn api(self) -> &'static str {
        ["OpenCL", "CUDA", "WebGPU"][self as usize]
    }

    pub fn of_source(source: &str) -> Self {
        let code = without_comments(source);
        let has = |mark: &&str| {
            code.match_indices(mark).any(|(at, _)| {
                !code[..at].ends_with(|last: char| {
                    mark.starts_with(char::is_alphabetic) && (last == '_' || last.is_alphanumeric())
                })
            })
        };
        MARKS.iter().find(|(_, marks)| marks.iter().any(has)).map_or(Self::OpenCl, |(language, _)| *language)
    }

    /// Why this API refuses a launch, if it does so by a rule that OpenCL lacks.
    pub(crate) fn refusal(self, launch: &Launch, limits: &GroupLimits) -> Option<Problem> {
        if self != Self::OpenCl && launch.offset != [0; 3] {
            let code = if self == Self::Cuda { Code::CudaInvalidConfiguration } else { Code::WebGpuValidation };
            return Some(Problem::new(code, format!("{} has no global offset. A kernel adds its own.", self.api())));
        }
        let local = launch.local?;
        let groups = [0, 1, 2]
            .map(|axis| if axis < launch.axes() { launch.global[axis].div_ceil(local[axis].max(1)) } else { 1 });
        let over = |sizes: [u64; 3], limits: [u64; 3], what: &str| {
            let axis = (0..3).find(|&axis| sizes[axis] > limits[axis])?;
            Some(format!(
                "{what} can be at most {} along {}, not {}.",
                grouped(limits[axis]),
                AXIS_NAMES[axis],
                grouped(sizes[axis])
            ))
        };
        match self {
            Self::OpenCl => None,
            Self::Wgsl => {
                let message = match product(local) {
                    0 => Some("A workgroup needs at least one invocation.".into()),
                    count if count > limits.items.into() => Some(format!(
                        "A workgroup can have at most {} invocations on this device, not {}.",
                        grouped(limits.items),
                        grouped(count)
                    )),
                    _ => over(local, limits.sizes, "A workgroup")
                        .or_else(|| over(groups, [MAX_GROUPS_PER_AXIS.into(); 3], "The number of workgroups")),
                };
                message.map(|message| Problem::new(Code::WebGpuValidation, message))
            }
            Self::Cuda => {
                let message = match product(local) {
                    0 => Some("A block needs at least one thread.".into()),
                    _ if groups.contains(&0) => Some("A grid needs at least one block.".into()),
                    threads if threads > limits.items.into() => Some(format!(
                        "A block can have at most {} threads, not {}.",
                        grouped(limits.items),
                        grouped(threads)
                    )),
                    _ => over(local, limits.sizes, "A block").or_else(|| over(groups, CUDA_GRID, "A grid")),
                };
                message.map(|message| Problem::new(Code::CudaInvalidConfiguration, message))
            }
        }
    }
}

impl Experiment {
    /// The one that it names, if that can be read.
    pub fn chosen_language(&self) -> Option<Language> {
        Language::ALL.into_iter().find(|language| language.key().eq_ignore_ascii_case(self.get(Key::Language).trim()))
    }

    pub fn language(&self) -> Language {
        self.chosen_language()
            .unwrap_or_else(|| Language::of_source(&KernelText::of(self).unpacked().unwrap_or_default()))
    }
}
