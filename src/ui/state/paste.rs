//! Asks the engine what a pasted text holds, and sets up what it found.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Experiment, Key, View};
use ndrange_protocol::{Call, Pasted, Reply};
use ndrange_source::Headers;

use super::current_experiment::CurrentExperiment;
use super::dialog::Dialog;
use super::edits::Edits;
use super::launch_guess::LaunchGuess;
use super::navigation::Navigation;
use super::saved_devices::SavedDevices;
use super::workers::Workers;

pub struct Paste {
    saved_devices: &'static SavedDevices,
    current: &'static CurrentExperiment,
    workers: &'static Workers,
    launch_guess: &'static LaunchGuess,
    edits: &'static Edits,
    navigation: &'static Navigation,
    dialog: RwSignal<Option<Dialog>>,
    /// The text in Open's box, which outlasts the dialog.
    pub text: RwSignal<String>,
    /// The headers that came with that text.
    pub headers: StoredValue<Headers>,
}

impl Paste {
    pub fn new(
        saved_devices: &'static SavedDevices,
        current: &'static CurrentExperiment,
        workers: &'static Workers,
        launch_guess: &'static LaunchGuess,
        edits: &'static Edits,
        navigation: &'static Navigation,
        dialog: RwSignal<Option<Dialog>>,
    ) -> Self {
        let text = RwSignal::default();
        Self {
            saved_devices,
            current,
            workers,
            launch_guess,
            edits,
            navigation,
            dialog,
            text,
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

    /// What the text gives replaces those settings, and the others stay.
    pub fn set_up(&self, given: Experiment) {
        let has_source = given.has_source();
        let has_launch = given.gives(Key::Global);
        let mut experiment =
            self.current.experiment.get().without_lesson().without(&[Key::Exercise, Key::View, Key::Saved]);
        experiment.release_guesses();
        if has_source {
            experiment = experiment.without(&Key::OF_KERNEL);
        } else if has_launch && !experiment.has_source() {
            experiment = experiment.without(&[Key::Language]);
        }
        // The last launch's size must not pass for one that the text leaves open.
        if !has_launch && given.gives(Key::Offset) {
            experiment = experiment.without(&[Key::Global, Key::Groups, Key::Local]);
        }
        if let Some(device) = given.device_keys() {
            self.saved_devices.add(&device.link());
            experiment = experiment.without(&Key::OF_DEVICE);
        }
        let mut experiment = experiment.overlaid(given);
        let headers = std::mem::take(&mut *self.headers.write_value());
        if has_source && !headers.0.is_empty() {
            experiment.set_headers(&headers);
        }
        if self.current.view.get() == View::Code {
            experiment = experiment.in_view(View::Code);
        }
        self.navigation.open(experiment);
        if has_source {
            self.edits.save_now();
        }
        if has_source && !has_launch {
            self.launch_guess.allow();
        }
    }

    /// Host code that is pasted into the editor gives its kernel and its launch, as it would in Open.
    pub fn look_for_host_code(&'static self, text: String) {
        spawn_local(async move {
            let imports = self.read_text(text.clone(), BTreeMap::new()).await;
            let imports = imports.ok().and_then(Result::ok).unwrap_or_default();
            untrack(|| self.take_host_code(text, &imports));
        });
    }

    fn take_host_code(&self, text: String, imports: &[Pasted]) {
        if self.current.source() != text || !imports.iter().any(Pasted::has_embedded_kernel) {
            self.headers.set_value(Headers::default());
            return;
        }
        self.headers.set_value(self.current.headers.get_untracked());
        match imports {
            [only] if only.unknown.is_empty() && only.assumed.is_empty() => self.set_up(only.experiment()),
            _ => {
                self.text.set(text);
                self.dialog.set(Some(Dialog::Open));
            }
        }
    }
}
