//! Gives the files of a kernel that was replaced to the inputs of the one that took its place.

use leptos::prelude::*;
use leptos::task::spawn_local;
use ndrange_experiment::{Key, Origin, Setting, View};
use ndrange_text::sort_by_key;

use super::current_experiment::CurrentExperiment;
use super::current_run::CurrentRun;
use super::data_files::DataFiles;
use super::edits::Edits;
use crate::ui::browser::timing::until;

/// A parameter, and the file that it holds.
#[derive(Clone)]
struct Holding {
    parameter: String,
    file: String,
}

#[derive(Clone, Copy)]
pub struct WaitingFiles {
    pub current: &'static CurrentExperiment,
    pub run: &'static CurrentRun,
    pub edits: &'static Edits,
    pub data_files: &'static DataFiles,
}

impl WaitingFiles {
    pub fn start(self) {
        let Self { current, run, data_files, .. } = self;
        spawn_local(async move {
            let mut holdings = Vec::new();
            loop {
                let seen = run.output.get_untracked();
                until(move || run.fresh_output().is_some_and(|output| Some(output) != seen)).await;
                let are_waiting = current.experiment.read_untracked().origin(Setting::Data) == Origin::Guess;
                if !are_waiting {
                    holdings = self.holdings();
                } else if current.view.get_untracked() == View::Code {
                    data_files.are_moving_on.set(true);
                    self.give_files(&holdings).await;
                    data_files.are_moving_on.set(false);
                    holdings.clear();
                }
            }
        });
    }

    /// Those of the kernel that ran last.
    fn holdings(self) -> Vec<Holding> {
        let Some(output) = self.run.output.get_untracked() else { return Vec::new() };
        let mut holdings = Vec::new();
        for (parameter, spec) in output.report.parameters.iter().zip(&output.report.specs) {
            if let Some(file) = spec.file() {
                holdings.push(Holding { parameter: parameter.name.clone(), file: file.name.clone() });
            }
        }
        holdings
    }

    /// They keep their order, and go to a parameter of the same name if there is one. They wait if there is no input.
    async fn give_files(self, holdings: &[Holding]) {
        let Self { current, run, edits, data_files } = self;
        let inputs = untrack(|| data_files.inputs_for_name("", false));
        if inputs.is_empty() {
            return;
        }
        let mut experiment = current.experiment.get_untracked();
        let data = experiment.shared_text(Key::Data);
        let mut files = experiment.kept_files();
        sort_by_key(&mut files, |(name, _)| holdings.iter().position(|holding| holding.file == *name));
        // No other file may take the input that one has a claim to.
        let has_claim = |name: &str| {
            let mut holders = holdings.iter().filter(|holding| holding.file == name);
            holders.any(|holder| inputs.iter().any(|input| input.parameter.name == holder.parameter))
                || untrack(|| data_files.has_input_named_after(name))
        };
        sort_by_key(&mut files, |(name, _)| !has_claim(name));
        experiment.set_origin(Setting::Data, Origin::Link);
        edits.amend(experiment);

        let opening = current.openings.get_untracked();
        for (name, is_picture) in files {
            until(move || run.is_settled()).await;
            let mut inputs = untrack(|| data_files.inputs_for_name(&name, is_picture));
            inputs.retain(|input| input.slot.typed(&current.experiment.read_untracked()).is_none());
            if inputs.is_empty() || current.openings.get_untracked() != opening {
                return;
            }
            let old_parameter = holdings.iter().find(|holding| holding.file == name).map(|holding| &holding.parameter);
            let index = inputs.iter().position(|input| Some(&input.parameter.name) == old_parameter).unwrap_or(0);
            data_files.give_kept_file(inputs.remove(index), data.clone(), name).await;
        }
    }
}
