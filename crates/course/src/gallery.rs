//! A kernel of the gallery. Its first line describes it, and its second gives its launch.

use ndrange_experiment::{Experiment, Key};

use crate::mistake::Mistakes;

#[derive(Clone, Debug, PartialEq)]
pub struct GalleryKernel {
    /// Its file's name without the number and the ending, such as `vector-add`. A translation has its original's.
    pub name: String,
    pub title: String,
    /// With the source.
    pub experiment: Experiment,
}

impl GalleryKernel {
    pub(crate) fn read(path: &str, file: &str, mistakes: &mut Mistakes) -> Option<Self> {
        let mut lines = file.lines();
        let description = lines.next().unwrap_or_default();
        let title_and_purpose = description.strip_prefix("// ").and_then(|text| text.split_once(':'));
        let launch = lines.next().and_then(|line| line.strip_prefix("// Launch: "));
        let (Some((title, _)), Some(launch)) = (title_and_purpose, launch) else {
            mistakes.add(1, "The first two lines must be “// Title: what it does” and “// Launch: its keys”.");
            return None;
        };
        // The source keeps its description, and loses the line with its launch.
        let mut source = format!("{description}\n");
        for line in lines {
            source += line;
            source.push('\n');
        }
        let mut experiment = Experiment::from_link(launch);
        experiment.set(Key::Source, source);
        Some(Self { name: name_in(path).into(), title: title.into(), experiment })
    }
}

/// The number before a name only sets the gallery's order.
fn name_in(path: &str) -> &str {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let stem = file_name.split('.').next().unwrap_or(file_name);
    stem.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '-')
}
