//! Where a file that the visitor brings goes, and what then follows it.

use ndrange_experiment::{
    DataShape, Experiment, Fill, KernelData, Key, Parameter, PixelLayout, SAMPLE_PICTURES, Setting, Spec,
    mentions_round,
};

use crate::report::Report;

/// How well a buffer or an image suits a file that was dropped on the page. The first is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputRank {
    /// It has the file's name, or holds an earlier version of the file.
    Namesake,
    HoldsSample,
    Free,
    HoldsFile,
    /// The kernel reads it, but it starts as zeros as a sum does, or it is too small to be meant for a picture.
    Unlikely,
}

impl InputRank {
    /// `None` for a parameter that is no input.
    pub fn of(parameter: &Parameter, spec: &Spec, file_name: &str, is_picture: bool) -> Option<Self> {
        if !parameter.has_contents() || spec.value().is_some() || parameter.usage.is_only_written {
            return None;
        }
        let stem = file_name.split('.').next().unwrap_or_default();
        let starts_blank =
            !parameter.is_const && spec.filling().is_some() && spec.fill().is_none_or(|fill| *fill == Fill::zero());
        Some(match spec.file() {
            _ if stem.eq_ignore_ascii_case(&parameter.name) => Self::Namesake,
            Some(held) if held.name.starts_with(file_name) => Self::Namesake,
            _ if is_picture && !parameter.usage.follows_ids => Self::Unlikely,
            Some(held) if SAMPLE_PICTURES.contains(&held.name.as_str()) => Self::HoldsSample,
            Some(_) => Self::HoldsFile,
            None if starts_blank => Self::Unlikely,
            None => Self::Free,
        })
    }
}

impl Report {
    /// How a picture's pixels are to lie in a buffer that last ran as `spec`.
    pub fn pixel_layout(&self, parameter: &Parameter, spec: &Spec) -> PixelLayout {
        if let Some(layout) = spec.file().and_then(|file| file.layout) {
            return layout;
        }
        if parameter.lanes > 1 {
            return PixelLayout::for_channels(parameter.lanes.into());
        }
        let items = self.range.as_ref().map_or(1, |range| u64::from(range.item_count()).max(1));
        let bytes = spec.length().unwrap_or(0) * u64::from(parameter.scalar.size());
        let numbers_per_item = bytes / u64::from(parameter.shown_as().size()) / items;
        parameter.usage.layout.unwrap_or(PixelLayout::for_channels(numbers_per_item))
    }

    /// Lets the sizes and the launch follow a file of this shape, and the files that the kernel already holds.
    /// `index` is that of the parameter that takes it, unless only another launch does.
    pub fn follow_file(&self, experiment: &mut Experiment, index: Option<usize>, shape: DataShape) {
        let mut shapes = self.shapes.clone();
        shapes.resize(self.parameters.len(), None);
        if let Some(index) = index {
            shapes[index] = Some(shape);
        }
        let data = KernelData { parameters: &self.parameters, shapes: &shapes };
        // An exercise keeps its launch.
        if experiment.get(Key::Exercise).is_empty() {
            self.guess_sizes_again(experiment);
            if let Some(range) = &self.range
                && let Some(extent) = data.extent(data.shape().unwrap_or(shape), range.dim())
            {
                experiment.follow(extent, &range.plan, self.guards);
            }
        }
    }

    /// As `follow_file`, with the sizes that the visitor typed among those that follow.
    pub fn fit_to_file(&self, experiment: &Experiment, index: Option<usize>, shape: DataShape) -> Experiment {
        let mut fitted = experiment.clone().without(&[Key::Origins]);
        self.follow_file(&mut fitted, index, shape);
        fitted
    }

    fn guess_sizes_again(&self, experiment: &mut Experiment) {
        let mut arguments = experiment.typed_arguments();
        let mut has_changed = false;
        for (index, (parameter, argument)) in self.parameters.iter().zip(&mut arguments).enumerate() {
            let follows_round = |spec: &Spec| spec.value().and_then(|value| value.as_str()).is_some_and(mentions_round);
            if parameter.usage.is_size && experiment.may_follow_file(Setting::Argument(index)) {
                has_changed |= argument.take_if(|spec| !follows_round(spec)).is_some();
            }
        }
        if has_changed {
            experiment.set_arguments(&arguments);
        }
    }
}
