//! Gives a buffer or an image the contents of a file, and lets the launch follow.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{
    DataShape, Experiment, FileContents, FileSpec, Fill, ImageSpec, Key, MAX_DATA_ELEMENTS, Parameter, ParameterKind,
    PixelLayout, SAMPLE_SIZE, Spec, TOO_MUCH_DATA,
};
use ndrange_protocol::{Call, Reply};
use ndrange_text::{counted, shape};
use ndrange_values::Bytes;
use web_sys::File;

use super::autosave::Autosave;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::slot::Slot;
use super::workers::Workers;
use crate::ui::browser::files::{
    FILE_TOO_LARGE, MAX_FILE_BYTES, UNREADABLE_FILE, bytes_of, decoded, pixels_of, text_of,
};

const DATA_ENDINGS: [&str; 6] = [".csv", ".tsv", ".npy", ".ppm", ".pgm", ".pnm"];
/// Values with these names go back to being guessed, so that they follow the data.
const SIZE_NAMES: [&str; 6] = ["width", "height", "w", "h", "cols", "rows"];

/// A buffer or an image that can take a file, as it last ran.
#[derive(Clone)]
pub struct Target {
    pub slot: Slot,
    pub parameter: Parameter,
    pub spec: Spec,
}

impl Target {
    fn new(slot: Slot, parameter: &Parameter, spec: &Spec) -> Self {
        Self { slot, parameter: parameter.clone(), spec: spec.clone() }
    }

    fn looks_like_output(&self) -> bool {
        !self.parameter.is_const && self.spec.fill().is_none_or(|fill| *fill == Fill::zero())
    }

    /// How a picture's pixels are to lie in this buffer, in a launch of so many items.
    fn pixel_layout(&self, items: u64) -> PixelLayout {
        let Self { parameter, spec, .. } = self;
        if let Some(layout) = spec.file().and_then(|file| file.layout) {
            return layout;
        }
        if parameter.lanes > 1 {
            return PixelLayout::for_channels(parameter.lanes.into());
        }
        let bytes = spec.length().unwrap_or(0) * u64::from(parameter.scalar.size());
        let numbers_per_item = bytes / u64::from(parameter.shown_as().size()) / items;
        PixelLayout::for_channels(numbers_per_item)
    }
}

pub fn is_data(file: &File) -> bool {
    file.type_().starts_with("image/") || DATA_ENDINGS.iter().any(|ending| file.name().to_lowercase().ends_with(ending))
}

async fn contents_of(file: &File) -> Result<FileContents, &'static str> {
    if file.size() > MAX_FILE_BYTES {
        return Err(FILE_TOO_LARGE);
    }
    let start = file.slice_with_i32_and_i32(0, 3).map_err(|_| UNREADABLE_FILE)?;
    let start = bytes_of(&start).await.ok_or(UNREADABLE_FILE)?.to_vec();
    let is_npy = start.starts_with(&[0x93]);
    let is_netpbm = matches!(start[..], [b'P', b'1'..=b'7', b' ' | b'\n' | b'\r' | b'\t']);
    if is_npy || is_netpbm {
        return Ok(FileContents::Binary(Bytes::from_array(bytes_of(file).await.ok_or(UNREADABLE_FILE)?)));
    }
    match decoded(file).await {
        Some(picture) if u64::from(picture.width()) * u64::from(picture.height()) > MAX_DATA_ELEMENTS => {
            Err(TOO_MUCH_DATA)
        }
        Some(picture) => Ok(FileContents::Pixels(
            [picture.width(), picture.height()],
            pixels_of(&picture).ok_or(UNREADABLE_FILE)?.into(),
        )),
        None if file.type_().starts_with("image/") => {
            Err("The browser cannot decode this picture. It may be damaged, or of a kind that it does not know.")
        }
        None => text_of(file).await.map(FileContents::Text).ok_or(UNREADABLE_FILE),
    }
}

pub struct DataFiles {
    current: &'static CurrentExperiment,
    workers: &'static Workers,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    edits: &'static Edits,
    /// What became of the last file that was given to an argument.
    pub news: RwSignal<Option<Result<String, String>>>,
}

impl DataFiles {
    pub fn new(
        current: &'static CurrentExperiment,
        workers: &'static Workers,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
        edits: &'static Edits,
    ) -> Self {
        Self { current, workers, run, autosave, edits, news: RwSignal::new(None) }
    }

    /// The first buffer or image that the kernel on screen seems to take as input.
    pub fn first_input(&self) -> Option<Target> {
        let report = &self.run.outcome.get()?.report;
        let mut targets = Vec::new();
        if let Some(sequence) = &report.sequence {
            for buffer in &sequence.buffers {
                targets.push(Target::new(Slot::Shared(buffer.name.clone()), &buffer.parameter, &buffer.spec));
            }
        } else {
            let count = report.parameters.len();
            for (index, (parameter, spec)) in report.parameters.iter().zip(&report.specs).enumerate() {
                targets.push(Target::new(Slot::Argument { index, count }, parameter, spec));
            }
        }
        targets.retain(|target| target.parameter.has_contents() && target.spec.value().is_none());
        // One that already holds a file comes first.
        targets.into_iter().min_by_key(|target| (target.spec.file().is_none(), target.looks_like_output()))
    }

    /// Gives a file to a buffer or an image, and says how that went.
    pub fn give_file(&'static self, target: Target, file: File) {
        let name = file.name();
        self.news.set(Some(Ok(format!("Reading {name}…"))));
        spawn_local(async move {
            let parameter = target.parameter.name.clone();
            let news = match self.read_into(target, file).await {
                Ok(DataShape { size, .. }) => {
                    let size = if size[1] > 1 { shape(&size) } else { counted(size[0], "element") };
                    Ok(format!("{parameter} now holds {name}, read as {size}."))
                }
                Err(cause) => Err(format!("{name} was not opened. {cause}")),
            };
            self.news.set(Some(news));
        });
    }

    /// A file that cannot be used changes nothing. The error is a sentence for the visitor.
    async fn read_into(&self, target: Target, file: File) -> Result<DataShape, String> {
        let opening = self.current.openings.get_untracked();
        let call = Call::ReadData(contents_of(&file).await?, target.parameter.clone());
        let (data, shape) =
            self.workers.ask(call, |reply| if let Reply::DataRead(read) = reply { Some(read) } else { None }).await??;
        if self.current.openings.get_untracked() != opening {
            return Err("Another kernel was opened while the file was read.".into());
        }
        if let Some(typed) = target.spec.data().map(Vec::from) {
            self.autosave.arguments.write_value().set_data_aside(&target.parameter.name, typed);
        }
        let is_picture = data.is_picture;
        self.edits.change(true, |experiment| {
            experiment.add_file(&file.name(), data, |experiment, name| {
                untrack(|| self.name_file(experiment, &target, name, shape, is_picture));
            });
        });
        Ok(shape)
    }

    pub fn give_sample(&self, target: &Target, name: &str) {
        let shape = DataShape { size: SAMPLE_SIZE, layout: None };
        self.edits.change(true, |experiment| untrack(|| self.name_file(experiment, target, name, shape, true)));
    }

    /// Makes the target's entry name the file, and lets the sizes and the launch follow its shape.
    fn name_file(&self, experiment: &mut Experiment, target: &Target, name: &str, shape: DataShape, is_picture: bool) {
        let report = self.run.outcome.get().map(|outcome| outcome.report.clone());
        let range = report.as_ref().and_then(|report| report.range.as_ref());
        let mut file = FileSpec { name: name.into(), layout: None, length: None, image: None };
        if is_picture && target.parameter.kind == ParameterKind::Buffer {
            let items = range.map_or(1, |range| u64::from(range.item_count()).max(1));
            file.layout = Some(target.pixel_layout(items));
        }
        if is_picture && let Some(image) = target.spec.image() {
            file.image = Some(ImageSpec { format: image.format.clone(), ..ImageSpec::default() });
        }
        target.slot.set(experiment, Some(Spec::File(file)));

        let Some(report) = &report else { return };
        let is_value = |parameter: &Parameter| parameter.kind == ParameterKind::Value;
        for (index, parameter) in report.parameters.iter().enumerate() {
            if is_value(parameter) && SIZE_NAMES.contains(&&*parameter.name.to_lowercase()) {
                Slot::Argument { index, count: report.parameters.len() }.set(experiment, None);
            }
        }
        if let Some(range) = range
            && experiment.get(Key::Exercise).is_empty()
        {
            let may_know_size =
                report.parameters.iter().any(|parameter| is_value(parameter) || parameter.image.is_some());
            experiment.follow(shape, &range.plan, may_know_size);
        }
    }
}
