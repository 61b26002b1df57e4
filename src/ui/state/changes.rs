//! Edits to the experiment. Each is saved, and written into the address.

use leptos::prelude::*;
use ndrange_experiment::{Experiment, Key, Language, Spec, Suggestion};
use ndrange_launch::{Ids, write_sizes};
use ndrange_protocol::Report;

use super::lab::Lab;
use super::slot::Slot;

/// Keystrokes in one field make one history entry, until a pause this long.
const TYPING_PAUSE_MS: f64 = 1000.0;
const USUAL_GROUP: &str = "64";

/// They change what is shown of a run, and not the run.
const OF_LOOK: [Key; 5] = [Key::Item, Key::Colour, Key::Mode, Key::Report, Key::View];

impl Lab {
    pub fn set(&self, key: Key, text: impl Into<String>) {
        self.change(true, |experiment| experiment.set(key, text));
    }

    pub fn accept(&self, suggestion: &Suggestion) {
        self.change(true, |experiment| experiment.apply(suggestion));
    }

    pub fn type_into(&self, key: Key, text: String) {
        self.type_change(key, self.sizing(key, text));
    }

    pub fn set_size(&self, key: Key, text: String) {
        self.change(true, self.sizing(key, text));
    }

    /// The edit that sets `key`. Where groups are counted, the other size stays as it is shown.
    fn sizing(&self, key: Key, text: String) -> impl FnOnce(&mut Experiment) + use<> {
        let keeps_both = matches!(key, Key::Groups | Key::Local) && untrack(|| self.counts_groups());
        let shown = untrack(|| [Key::Groups, Key::Local].map(|key| (key, self.size_text(key))));
        move |experiment| {
            for (key, text) in shown.into_iter().filter(|(_, text)| keeps_both && !text.is_empty()) {
                experiment.set(key, text);
            }
            experiment.set(key, text);
        }
    }

    /// The launch keeps its number of work-items.
    pub fn regroup(&self, local: &[u64]) {
        let global = untrack(|| self.plan()).map(|plan| write_sizes(&plan.launch().global[..plan.dim()]));
        self.change(true, |experiment| {
            if let Some(global) = global.filter(|_| experiment.extent_key() == Key::Groups) {
                experiment.set(Key::Global, global);
            }
            experiment.set(Key::Local, write_sizes(local));
        });
    }

    fn type_change(&self, key: Key, edit: impl FnOnce(&mut Experiment)) {
        let now = js_sys::Date::now();
        let continues =
            self.last_keystroke.get_value().is_some_and(|(last, at)| last == key && now - at < TYPING_PAUSE_MS);
        self.change(!continues, edit);
        self.last_keystroke.set_value(Some((key, now)));
    }

    /// A lab that was edited elsewhere and pasted back keeps its launches and files. Its kernels start as they did.
    fn keeps_its_kernels(&self, source: &str) -> bool {
        let old = self.source();
        let outcome = self.outcome.get();
        let kernels = outcome.as_ref().map_or(&[][..], |outcome| &outcome.report.kernels);
        let is_kept = |name: &String| {
            old.lines()
                .find(|line| line.contains(&format!(" {name}(")))
                .is_some_and(|line| source.contains(line.trim()))
        };
        let has_setup = self.experiment.with(|own| own.is_sequence() || own.get(Key::Args).contains("\"file\""));
        has_setup && !kernels.is_empty() && kernels.iter().all(is_kept)
    }

    /// A text that replaces the whole source is another kernel, so the old one stays saved.
    pub fn type_source(&self, source: String, replaces_all: bool) {
        if replaces_all {
            self.held.set(None);
        }
        // Only a report knows a shader's workgroup size, and the first may not have come yet.
        let workgroup = untrack(|| self.plan().filter(|_| self.has_shader())).map(|plan| match plan.local() {
            [1, 1, 1] if self.outcome.read_untracked().is_none() => USUAL_GROUP.into(),
            local => write_sizes(&local[..plan.dim()]),
        });
        let replaces_all = replaces_all && !untrack(|| self.keeps_its_kernels(&source));
        self.type_change(Key::Source, |experiment| {
            let language = experiment.language();
            // The gallery's launch and data were chosen for the gallery's kernel.
            let bare = experiment.clone().without(&OF_LOOK);
            let is_from_gallery = replaces_all
                && self
                    .content
                    .gallery
                    .iter()
                    .chain(&self.content.translations)
                    .any(|kernel| kernel.experiment.clone().without(&OF_LOOK) == bare);
            if is_from_gallery {
                *experiment = Experiment::from_link("global=1024").with_keys_of(experiment, &[Key::Mode]);
            }
            if replaces_all {
                // An exercise keeps its launches. Others outlast only a text that still has all of its kernels.
                let is_there =
                    |name: &String| source.contains(&format!("{}(", name.split('<').next().unwrap_or_default()));
                let fits = !experiment.get(Key::Exercise).is_empty()
                    || !experiment.entries().is_empty()
                        && experiment.entries().iter().all(|entry| entry.get(&Key::Kernel).is_some_and(is_there));
                *experiment = std::mem::take(experiment)
                    .without(&[Key::Kernel, Key::Language, Key::SharedBytes])
                    .without(if fits { &[] } else { &Key::OF_SEQUENCE });
            }
            *experiment = std::mem::take(experiment).without(&[Key::SourceZ, Key::Saved]);
            experiment.set(Key::Source, source);
            // Only a shader brings its own local size.
            if let Some(local) = workgroup.filter(|_| experiment.language() != Language::Wgsl) {
                let was_chosen = self.is_chosen_launch(experiment);
                experiment.set(Key::Local, local);
                if was_chosen {
                    self.chosen_launch.set_value(Some(experiment.clone().without(&Key::OF_KERNEL)));
                }
            }
            // Each language has its own launches for an exercise.
            if let Some(exercise) = self
                .course
                .get_untracked()
                .exercise(experiment.get(Key::Exercise))
                .filter(|_| experiment.language() != language)
            {
                let launch = exercise.closest_to(experiment.language()).rubric.launches[0].clone();
                *experiment = launch.with_keys_of(experiment, &[Key::Source, Key::Mode]);
            }
        });
        self.offer_launch();
    }

    /// `None` goes back to the guess.
    pub fn set_argument(&self, slot: &Slot, spec: Option<Spec>) {
        self.type_change(Key::Args, |experiment| slot.set(experiment, spec));
    }

    pub fn type_header(&self, name: String, text: String) {
        let mut headers = self.headers.get_untracked();
        headers.0.insert(name, text);
        self.type_change(Key::Files, |experiment| experiment.set_headers(&headers));
    }

    /// Keeps each typed argument with its parameter, when an edit has changed the kernel's parameters.
    pub(super) fn follow_parameters(&self, report: &Report) {
        // Another kernel on screen may only be another launch, with arguments of its own.
        let showing = self
            .experiment
            .with(|own| own.is_sequence().then(|| (own.entries().len(), own.shown_among(own.entries().len()))));
        if self.shown_launch.try_update_value(|last| std::mem::replace(last, showing)) != Some(showing) {
            self.arguments.write_value().forget_layout();
        }
        let Some(kernel) =
            report.kernel.as_ref().filter(|kernel| !self.arguments.read_value().is_for(kernel, &report.parameters))
        else {
            return;
        };
        let typed = self.experiment.read().typed_arguments();
        let moved = self.arguments.write_value().rearrange(typed.clone(), kernel, &report.parameters);
        if moved != typed && typed.iter().chain(&moved).any(Option::is_some) {
            self.change(false, |experiment| experiment.set_arguments(&moved));
        }
    }

    pub fn select(&self, position: Ids) {
        let id = self.trace.read_untracked().as_ref().map(|trace| trace.range.id_at(position));
        if let Some(id) = id {
            self.select_id(id);
        }
    }

    pub fn select_id(&self, id: Ids) {
        let dim = untrack(|| self.reading().dim.clamp(1, 3)) as usize;
        self.change(false, |experiment| experiment.set(Key::Item, write_sizes(&id.map(u64::from)[..dim])));
    }

    /// Saves the kernel on screen as it is, as for one that came from a file.
    pub fn keep(&self) {
        untrack(|| {
            self.save();
            self.note_place();
            self.write_address(false);
        });
    }

    /// Saves the kernel on screen for good, as for a solution. Further edits are saved beside it.
    pub fn seal(&self) {
        untrack(|| {
            self.save();
            self.held.set(None);
            self.write_address(false);
        });
    }

    pub fn change(&self, is_new_entry: bool, edit: impl FnOnce(&mut Experiment)) {
        let mut edited = self.experiment.get_untracked();
        edit(&mut edited);
        untrack(|| self.replace_with_edit(edited, is_new_entry));
    }

    fn replace_with_edit(&self, edited: Experiment, is_new_entry: bool) {
        let before = self.experiment.get();
        // An edit that puts another launch in place stays within its course and its frame.
        let kept = if edited.course_key().is_some() {
            &[Key::Report][..]
        } else {
            &[&[Key::Report][..], &Key::OF_COURSE].concat()
        };
        let mut after = self.course.get().attach(edited.with_keys_of(&before, kept).in_view(before.view()));
        let [now, earlier] = [&after, &before].map(|own| own.clone().without(&OF_LOOK).without(&[Key::Data]).pairs());
        let changes_the_run = now != earlier || after.shared_text(Key::Data) != before.shared_text(Key::Data);
        // An exercise supplies its own arguments, so only its source is the visitor's work.
        let own_keys: &[Key] = if after.get(Key::Exercise).is_empty() {
            &[Key::Source, Key::Files, Key::Args, Key::Options, Key::Buffers, Key::Launches]
        } else {
            &[Key::Source]
        };
        let is_own_work = self.held.read().is_some()
            || own_keys
                .iter()
                .any(|&key| (key != Key::Args || !after.gives(Key::Launches)) && after.get(key) != before.get(key));
        if changes_the_run {
            after.release_guesses();
        }
        self.last_keystroke.set_value(None);
        self.experiment.set(after);
        if changes_the_run && is_own_work {
            self.save();
        }
        self.note_place();
        self.write_address(is_new_entry);
    }

    /// An emptied editor lets go of its kernel, which stays as it last was.
    fn save(&self) {
        let experiment = self.experiment.get();
        let held = self.held.get();
        self.held.set(
            experiment
                .has_source()
                .then(|| self.shelf.save(held.as_ref(), &experiment, self.course.get(), self.arguments.get_value())),
        );
    }
}
