//! Asks the engine what a pasted text holds, and sets up what it found.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Experiment, Key, View};
use ndrange_protocol::{Call, Pasted, Reply};

use super::lab::Lab;
use super::store::{Dialog, Store};

impl Lab {
    /// The outer error is the worker's, and the inner one says why the text gives nothing.
    pub async fn read_text(
        &self,
        text: String,
        answers: BTreeMap<String, String>,
    ) -> Result<Result<Vec<Pasted>, String>, String> {
        self.errand(
            Call::ReadPasted(text, answers),
            |reply| if let Reply::Read(found) = reply { Some(found) } else { None },
        )
        .await
    }
}

impl Store {
    /// What the text gives replaces those settings, and the others stay.
    pub fn set_up(&self, given: Experiment) {
        let lab = self.lab;
        let has_source = given.has_source();
        let has_launch = given.gives(Key::Global);
        let mut experiment = lab.experiment.get().without_lesson().without(&[Key::Exercise, Key::View, Key::Saved]);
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
            self.ledger.add_device(&device.link());
            experiment = experiment.without(&Key::OF_DEVICE);
        }
        let mut experiment = experiment.overlaid(given);
        let headers = std::mem::take(&mut *self.pasted_headers.write_value());
        if has_source && !headers.0.is_empty() {
            experiment.set_headers(&headers);
        }
        lab.open(if lab.view.get() == View::Code { experiment.in_view(View::Code) } else { experiment });
        if has_source {
            lab.keep();
        }
        if has_source && !has_launch {
            lab.offer_launch();
        }
    }

    /// Host code that is pasted into the editor gives its kernel and its launch, as it would in Open.
    pub fn look_for_host_code(&'static self, text: String) {
        spawn_local(async move {
            let found =
                self.lab.read_text(text.clone(), BTreeMap::new()).await.ok().and_then(Result::ok).unwrap_or_default();
            self.pasted_headers.set_value(self.lab.headers.get_untracked());
            untrack(|| match &found[..] {
                _ if self.lab.source() != text || !found.iter().any(Pasted::has_embedded_kernel) => {
                    self.pasted_headers.set_value(Default::default())
                }
                [only] if only.unknown.is_empty() && only.assumed.is_empty() => self.set_up(only.experiment()),
                _ => {
                    self.pasted.set(text);
                    self.dialog.set(Some(Dialog::Open));
                }
            });
        });
    }
}
