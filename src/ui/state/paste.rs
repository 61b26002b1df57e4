//! Asks the engine what a pasted text holds, and sets up what it found.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Experiment, Key, Origin, Setting, View, may_have_host_code};
use ndrange_protocol::{Call, Pasted, Reply};
use ndrange_source::Headers;

use super::autosave::Autosave;
use super::current_experiment::CurrentExperiment;
use super::edits::Edits;
use super::history::History;
use super::navigation::Navigation;
use super::saved_devices::SavedDevices;
use super::source_edits::SourceEdits;
use super::workers::Workers;

pub struct Paste {
    saved_devices: &'static SavedDevices,
    current: &'static CurrentExperiment,
    workers: &'static Workers,
    autosave: &'static Autosave,
    history: &'static History,
    edits: &'static Edits,
    source_edits: &'static SourceEdits,
    navigation: &'static Navigation,
    notice: RwSignal<Option<String>>,
    /// How many texts from the editor are being searched for host code.
    pub(super) texts_being_read: RwSignal<u32>,
    /// The text in Open's box, which outlasts the dialog.
    pub text: RwSignal<String>,
    /// The headers that came with that text.
    pub headers: StoredValue<Headers>,
}

impl Paste {
    pub fn new(
        workers: &'static Workers,
        navigation: &'static Navigation,
        saved_devices: &'static SavedDevices,
    ) -> Self {
        let Navigation { current, autosave, history, edits, source_edits, notice, .. } = *navigation;
        Self {
            saved_devices,
            current,
            workers,
            autosave,
            history,
            edits,
            source_edits,
            navigation,
            notice,
            texts_being_read: RwSignal::new(0),
            text: RwSignal::default(),
            headers: StoredValue::default(),
        }
    }

    /// The outer error is the worker's, and the inner one says why the text gives nothing.
    pub async fn read_text(
        &self,
        text: String,
        answers: BTreeMap<String, String>,
    ) -> Result<Result<Vec<Pasted>, String>, String> {
        let call = Call::ReadPasted(text, answers);
        self.workers.ask(call, |reply| if let Reply::Read(imports) = reply { Some(imports) } else { None }).await
    }

    /// Opens what a text in Open gave.
    pub fn set_up(&self, pasted: &Experiment) {
        let before = self.current.experiment.get();
        let mut experiment = before.clone().with_pasted(pasted);
        self.source_edits.suit_language(&mut experiment, before.language());
        let headers = std::mem::take(&mut *self.headers.write_value());
        if pasted.has_source() && !headers.0.is_empty() {
            experiment.set_headers(&headers);
        }
        // Explore shows that launch and that device too, wherever they were opened.
        if pasted.has_launch() {
            self.history.set_last_launch(experiment.without_kernel().without(&Key::OF_FRAME));
        }
        if let Some(device) = pasted.device_keys() {
            self.saved_devices.add(&device.link());
            self.history.set_last_launch(self.history.last_launch.get_value().with_host_code(&device));
        }
        if !pasted.has_source() && experiment.has_source() {
            // It is still the same kernel.
            self.edits.carry_over(true, experiment);
            return;
        }
        // Typed arguments go on to the parameters of the same names.
        let arguments = self.autosave.arguments.get_value();
        self.navigation.open(experiment);
        if pasted.has_source() {
            if before.view() == View::Code {
                self.autosave.arguments.set_value(arguments);
            }
            self.edits.save_now();
        }
    }

    /// A text that replaces the editor's is saved at once. If it is host code, its launch follows.
    pub fn replace_source(&'static self, text: String) {
        let is_edited_copy = untrack(|| self.source_edits.replace_source(&text));
        if self.current.view.get_untracked() != View::Code {
            return;
        }
        self.current.openings.update(|count| *count += 1);
        let opening = self.current.openings.get_untracked();
        let pasted_into = self.current.experiment.get_untracked();
        // A kernel that came back from another editor keeps its sequence, the launch for its picture, or typed sizes.
        let keeps_launch = pasted_into.is_sequence()
            || pasted_into.origin(Setting::Extent) == Origin::File
            || (is_edited_copy && pasted_into.has_typed_size());
        self.texts_being_read.update(|count| *count += 1);
        spawn_local(async move {
            // The worker for runs is needed next anyway, and another would take long to start.
            let reply = self.workers.runs.call_quietly(Call::ReadPasted(text.clone(), BTreeMap::new())).await;
            if let Ok(Reply::Read(Ok(readings))) = reply
                && self.current.openings.get_untracked() == opening
                && self.current.experiment.read_untracked().has_sizes_of(&pasted_into)
            {
                untrack(|| self.take_host_code(text, &readings, keeps_launch));
            }
            self.texts_being_read.update(|count| *count -= 1);
        });
    }

    fn take_host_code(&self, text: String, readings: &[Pasted], keeps_launch: bool) {
        let with_kernel = Vec::from_iter(readings.iter().filter(|reading| reading.has_embedded_kernel()));
        let Some(first) = with_kernel.first() else { return };
        let experiment = self.current.experiment.get();
        let mut pasted = first.experiment();
        // The reader gives a `.cu` file back whole, but for its line ends and such.
        let is_whole_text =
            may_have_host_code(&text) || pasted.get(Key::Source).split_whitespace().eq(text.split_whitespace());
        if is_whole_text {
            // The engine finds the kernel and its arguments in the text, and so follows each edit.
            pasted = pasted.without(&[Key::Source, Key::HostArgs]);
        }
        if keeps_launch {
            pasted = Experiment::default().with_keys_of(&pasted, &[Key::Source]);
        }
        if (is_whole_text && keeps_launch) || (!is_whole_text && self.current.source() != text) {
            return;
        }
        let experiment = experiment.with_host_code(&pasted);
        if !is_whole_text {
            // In an entry of its own, Back brings the host code back.
            self.edits.carry_over(true, experiment.clone());
        }
        self.edits.amend(experiment);
        if with_kernel.len() > 1 {
            let count = with_kernel.len();
            self.notice.set(Some(format!(
                "This text has {count} launches or kernels, and this is the first. Open lists them all."
            )));
            self.text.set(text);
            self.headers.set_value(self.current.headers.get());
        } else if !is_whole_text {
            self.notice.set(Some("This is the kernel from your host code. Back shows the whole text again.".into()));
        }
    }
}
