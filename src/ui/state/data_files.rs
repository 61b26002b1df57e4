//! Gives a buffer or an image the contents of a file, and lets the launch follow.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{
    DataRead, DataShape, Experiment, FileMessage, FileSpec, Fill, ImageSpec, Key, Parameter, ParameterKind,
    PixelLayout, ReadChoice, SAMPLE_SIZE, Spec,
};
use ndrange_protocol::{Call, Reply};
use ndrange_text::{counted, shape};
use send_wrapper::SendWrapper;
use web_sys::File;

use super::autosave::Autosave;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::file_contents::contents_of;
use super::slot::Slot;
use super::workers::Workers;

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

/// A file on its way to an argument.
#[derive(Clone)]
struct Attempt {
    target: Target,
    file: SendWrapper<File>,
    /// The offers that the visitor has taken.
    choices: Vec<ReadChoice>,
}

pub struct DataFiles {
    current: &'static CurrentExperiment,
    workers: &'static Workers,
    run: &'static CurrentRun,
    autosave: &'static Autosave,
    edits: &'static Edits,
    /// What became of the last file that was given to an argument.
    pub news: RwSignal<Option<Result<FileMessage, FileMessage>>>,
    last_attempt: StoredValue<Option<Attempt>>,
}

impl DataFiles {
    pub fn new(
        current: &'static CurrentExperiment,
        workers: &'static Workers,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
        edits: &'static Edits,
    ) -> Self {
        Self { current, workers, run, autosave, edits, news: RwSignal::new(None), last_attempt: StoredValue::new(None) }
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
        spawn_local(self.make_attempt(Attempt { target, file: SendWrapper::new(file), choices: Vec::new() }));
    }

    /// Reads the last file again, in a way that its news offered.
    pub fn take_offer(&'static self, choice: ReadChoice) {
        if let Some(mut attempt) = self.last_attempt.get_value() {
            attempt.choices.push(choice);
            spawn_local(self.make_attempt(attempt));
        }
    }

    async fn make_attempt(&self, attempt: Attempt) {
        let name = attempt.file.name();
        self.news.set(Some(Ok(format!("Reading {name}…").into())));
        let news = match self.read_into(&attempt).await {
            Ok((DataShape { size, .. }, remarks)) => {
                let size = if size[1] > 1 { shape(&size) } else { counted(size[0], "element") };
                let text =
                    format!("{} now holds {name}, read as {size}. {}", attempt.target.parameter.name, remarks.text);
                Ok(FileMessage { text, ..remarks })
            }
            Err(cause) => Err(FileMessage { text: format!("{name} was not opened. {}", cause.text), ..cause }),
        };
        self.last_attempt.set_value(Some(attempt));
        self.news.set(Some(news));
    }

    /// Gives the file's shape, and the remarks on it. A file that cannot be used changes nothing.
    async fn read_into(
        &self,
        Attempt { target, file, choices }: &Attempt,
    ) -> Result<(DataShape, FileMessage), FileMessage> {
        let opening = self.current.openings.get_untracked();
        let contents = contents_of(file, choices).await.map_err(String::from)?;
        let call = Call::ReadData(contents, target.parameter.clone(), choices.clone());
        let DataRead { file: data, shape, remarks } =
            self.workers.ask(call, |reply| if let Reply::DataRead(read) = reply { Some(read) } else { None }).await??;
        if self.current.openings.get_untracked() != opening {
            return Err(String::from("Another kernel was opened while the file was read.").into());
        }
        if let Some(typed) = target.spec.data().map(Vec::from) {
            self.autosave.arguments.write_value().set_data_aside(&target.parameter.name, typed);
        }
        // An image's format may have too few bits for any other file.
        let keeps_format = data.is_picture && data.white.is_none();
        self.edits.change(true, |experiment| {
            experiment.add_file(&file.name(), data, |experiment, name| {
                untrack(|| self.name_file(experiment, target, name, shape, keeps_format));
            });
        });
        Ok((shape, remarks))
    }

    pub fn give_sample(&self, target: &Target, name: &str) {
        let shape = DataShape { size: SAMPLE_SIZE, layout: Some(PixelLayout::Grey) };
        self.edits.change(true, |experiment| untrack(|| self.name_file(experiment, target, name, shape, true)));
    }

    /// Makes the target's entry name the file, and lets the sizes and the launch follow its shape.
    fn name_file(
        &self,
        experiment: &mut Experiment,
        target: &Target,
        name: &str,
        shape: DataShape,
        keeps_format: bool,
    ) {
        let report = self.run.outcome.get().map(|outcome| outcome.report.clone());
        let range = report.as_ref().and_then(|report| report.range.as_ref());
        let mut file = FileSpec { name: name.into(), layout: None, length: None, image: None };
        if shape.layout.is_some() && target.parameter.kind == ParameterKind::Buffer {
            let items = range.map_or(1, |range| u64::from(range.item_count()).max(1));
            file.layout = Some(target.pixel_layout(items));
        }
        if keeps_format && let Some(image) = target.spec.image() {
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
