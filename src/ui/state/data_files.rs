//! Gives a buffer or an image the contents of a file, and lets the launch follow.

use std::sync::{Arc, LazyLock};

use futures::lock::Mutex;
use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{
    DataRead, DataShape, Experiment, FileContents, FileMessage, FileSpec, ImageSpec, Origin, Parameter, ParameterKind,
    PixelLayout, ReadChoice, SAMPLE_SIZE, Setting, Spec,
};
use ndrange_protocol::{Call, InputRank, Reply, Report};
use ndrange_text::{counted, shape, sort_by_key};
use send_wrapper::SendWrapper;
use web_sys::File;

use super::autosave::Autosave;
use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::edits::Edits;
use super::file_contents::{contents_of, is_picture};
use super::history::LARGE_BYTES;
use super::slot::Slot;
use super::workers::Workers;

static READING: LazyLock<Mutex<()>> = LazyLock::new(Mutex::default);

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

    /// The parameter of the shown launch that takes it, if one does.
    fn index_in(&self, report: &Report) -> Option<usize> {
        match &self.slot {
            Slot::Argument { index, .. } => (*index < report.parameters.len()).then_some(*index),
            Slot::Shared(name) => {
                let sequence = report.sequence.as_ref()?;
                sequence
                    .named
                    .iter()
                    .position(|buffer| buffer.is_some_and(|buffer| sequence.buffers[buffer].name == *name))
            }
        }
    }
}

#[derive(Clone)]
enum Source {
    Dropped(SendWrapper<File>),
    /// The text of an earlier kernel's `data`, and the file's name there.
    Kept(Arc<str>, String),
}

impl Source {
    fn name(&self) -> String {
        match self {
            Self::Dropped(file) => file.name(),
            Self::Kept(_, name) => name.clone(),
        }
    }
}

/// A file on its way to an argument.
#[derive(Clone)]
struct Attempt {
    target: Target,
    file: Source,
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
    /// That file's shape, if sizes that the visitor typed have kept the launch or an argument from following it.
    pub unfollowed: RwSignal<Option<DataShape>>,
    /// Whether the files of a kernel that was replaced are on their way to the new one.
    pub are_moving_on: RwSignal<bool>,
}

impl DataFiles {
    pub fn new(
        current: &'static CurrentExperiment,
        workers: &'static Workers,
        run: &'static CurrentRun,
        autosave: &'static Autosave,
        edits: &'static Edits,
    ) -> Self {
        Self {
            current,
            workers,
            run,
            autosave,
            edits,
            news: RwSignal::new(None),
            last_attempt: StoredValue::new(None),
            unfollowed: RwSignal::new(None),
            are_moving_on: RwSignal::new(false),
        }
    }

    /// The buffers and images that the kernel on screen takes as input, from the one that suits the file best.
    pub fn inputs_for(&self, file: &File) -> Vec<Target> {
        self.inputs_for_name(&file.name(), is_picture(file))
    }

    pub(super) fn inputs_for_name(&self, name: &str, is_picture: bool) -> Vec<Target> {
        let Some(report) = self.run.outcome.get().map(|outcome| outcome.report.clone()) else { return Vec::new() };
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
        let rank = |target: &Target| InputRank::of(&target.parameter, &target.spec, name, is_picture);
        targets.retain(|target| rank(target).is_some());
        sort_by_key(&mut targets, rank);
        targets
    }

    pub fn has_input_named_after(&self, file_name: &str) -> bool {
        self.inputs_for_name(file_name, false)
            .iter()
            .any(|input| InputRank::of(&input.parameter, &input.spec, file_name, false) == Some(InputRank::Namesake))
    }

    /// Gives a file to a buffer or an image, and says how that went.
    pub fn give_file(&'static self, target: Target, file: File) {
        spawn_local(self.give_file_and_wait(target, file));
    }

    pub async fn give_file_and_wait(&self, target: Target, file: File) {
        self.make_attempt(Attempt { target, file: Source::Dropped(SendWrapper::new(file)), choices: Vec::new() }).await;
    }

    /// `data` is the text of an experiment's key of that name.
    pub(super) async fn give_kept_file(&self, target: Target, data: Arc<str>, name: String) {
        self.make_attempt(Attempt { target, file: Source::Kept(data, name), choices: Vec::new() }).await;
    }

    /// Reads the last file again, in a way that its news offered.
    pub fn take_offer(&'static self, choice: ReadChoice) {
        if let Some(mut attempt) = self.last_attempt.get_value() {
            attempt.choices.push(choice);
            spawn_local(self.make_attempt(attempt));
        }
    }

    /// Gives up the typed sizes for those of the last file.
    pub fn fit_sizes_to_file(&self) {
        let Some(Attempt { target, .. }) = self.last_attempt.get_value() else { return };
        if let Some(shape) = self.unfollowed.write().take() {
            self.edits.change_from(Origin::File, true, |experiment| {
                *experiment = untrack(|| self.fitted(experiment, &target, shape));
            });
        }
    }

    fn fitted(&self, experiment: &Experiment, target: &Target, shape: DataShape) -> Experiment {
        match self.run.outcome.get() {
            Some(outcome) => outcome.report.fit_to_file(experiment, target.index_in(&outcome.report), shape),
            None => experiment.clone(),
        }
    }

    async fn make_attempt(&self, attempt: Attempt) {
        // A small file must not overtake a large one that was dropped before it.
        let _turn = READING.lock().await;
        let name = attempt.file.name();
        self.unfollowed.set(None);
        self.news.set(Some(Ok(format!("Reading {name}…").into())));
        let news = match self.read_into(&attempt).await {
            Ok((DataShape { size: [width, height], depth, .. }, remarks)) => {
                let size = match (height, depth) {
                    (1, 1) => counted(width, "element"),
                    (_, 1) => shape(&[width, height]),
                    _ => shape(&[width, height, depth]),
                };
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
        let contents = match file {
            Source::Dropped(file) => contents_of(file, choices).await.map_err(String::from)?,
            Source::Kept(data, name) => FileContents::Kept(data.clone(), name.clone()),
        };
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
        let shape = untrack(|| self.laid_out_for(target, shape));
        let mut experiment = self.current.experiment.get_untracked();
        // The browser's history cannot hold a large file, so Back needs the saved kernel that has it.
        if target.spec.file().is_some() && experiment.size() > LARGE_BYTES {
            self.autosave.detach();
        }
        experiment.add_file(&file.name(), data, |experiment, name| {
            untrack(|| self.name_file(experiment, target, name, shape, keeps_format));
        });
        let fitted = untrack(|| self.fitted(&experiment, target, shape));
        if !fitted.has_sizes_of(&experiment) || fitted.typed_arguments() != experiment.typed_arguments() {
            self.unfollowed.set(Some(shape));
        }
        experiment = untrack(|| self.edits.credited(experiment, Origin::File));
        experiment.set_origin(Setting::Data, Origin::Link);
        if matches!(file, Source::Kept(..)) {
            self.edits.amend(experiment);
        } else {
            self.edits.carry_over(true, experiment);
        }
        Ok((shape, remarks))
    }

    pub fn give_sample(&self, target: &Target, name: &str) {
        // Like a picture that the worker reads, it has a layout only in a buffer.
        let layout = (target.parameter.kind == ParameterKind::Buffer).then_some(PixelLayout::Grey);
        let shape = untrack(|| self.laid_out_for(target, DataShape { layout, ..DataShape::flat(SAMPLE_SIZE) }));
        self.edits.change_from(Origin::File, true, |experiment| {
            untrack(|| self.name_file(experiment, target, name, shape, true));
        });
    }

    /// A launch with an axis for the channels follows their number.
    pub fn set_layout(&self, target: &Target, layout: PixelLayout) {
        let Some(file) = target.spec.file() else { return };
        let file = FileSpec { name: file.name.clone(), layout: Some(layout), ..FileSpec::default() };
        let outcome = self.run.outcome.get_untracked();
        self.edits.change_from(Origin::File, true, |experiment| {
            target.slot.set(experiment, Some(Spec::File(file)));
            if let Some(report) = outcome.as_ref().map(|outcome| &outcome.report)
                && report.range.as_ref().is_some_and(|range| range.dim() == 3)
                && let Some(index) = target.index_in(report)
                && let Some(&Some(shape)) = report.shapes.get(index)
            {
                report.follow_file(experiment, Some(index), DataShape { layout: Some(layout), ..shape });
            }
        });
    }

    fn laid_out_for(&self, target: &Target, mut shape: DataShape) -> DataShape {
        if let Some(outcome) = self.run.outcome.get() {
            shape.layout = shape.layout.map(|_| outcome.report.pixel_layout(&target.parameter, &target.spec));
        }
        shape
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
        let mut file = FileSpec { name: name.into(), layout: shape.layout, length: None, image: None };
        if keeps_format && let Some(image) = target.spec.image() {
            file.image = Some(ImageSpec { format: image.format.clone(), ..ImageSpec::default() });
        }
        target.slot.set(experiment, Some(Spec::File(file)));
        if let Some(report) = &report {
            report.follow_file(experiment, target.index_in(report), shape);
        }
    }
}
