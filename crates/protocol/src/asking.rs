//! Questions for an engine without a GPU, which may run in a worker or in this thread.

use ndrange_cost::cost_model;
use ndrange_experiment::{Check, Experiment, Key};
use ndrange_findings::Profile;

use crate::drafting::{Doubt, Drafting};
use crate::grade::Grade;
use crate::message::{Call, Reply};
use crate::report::Report;
use crate::request::Request;
use crate::rubric::Rubric;
use crate::sketch::StepSketches;
use crate::subject::Subject;

const UNEXPECTED: &str = "The engine gave an answer to another question.";

fn on_the_simulator(experiment: &Experiment) -> Result<Request, String> {
    let mut experiment = experiment.clone();
    experiment.set(Key::Engine, "simulator");
    let mut request = Request::of(&experiment, None).map_err(|problem| problem.message)?;
    request.observers.history = false;
    Ok(request)
}

/// Each error is a sentence for the visitor.
// An engine stays on one thread, so these futures need not be `Send`.
#[allow(async_fn_in_trait)]
pub trait Ask {
    async fn ask(&self, call: Call) -> Result<Reply, String>;

    async fn simulate(&self, experiment: &Experiment, check: Check) -> Result<Box<Report>, String> {
        let mut request = on_the_simulator(experiment)?;
        request.observers.check = check;
        let Reply::Ran(report) = self.ask(Call::Run(request)).await? else { return Err(UNEXPECTED.into()) };
        Ok(report)
    }

    /// Of a large launch, only some groups are counted.
    async fn count(&self, experiment: &Experiment) -> Result<Box<Profile>, String> {
        let request = on_the_simulator(experiment)?;
        let call = Call::Count { request, model: cost_model(experiment)?, is_whole: false };
        let Reply::Counted(profile) = self.ask(call).await? else { return Err(UNEXPECTED.into()) };
        profile
    }

    async fn draw(&self, experiment: &Experiment, subject: &Subject) -> Result<Box<StepSketches>, String> {
        let call = Call::Draw(experiment.without_lesson(), subject.clone());
        let Reply::Drawn(sketches) = self.ask(call).await? else { return Err(UNEXPECTED.into()) };
        sketches
    }

    async fn grade(&self, rubric: &Rubric, source: &str) -> Result<Vec<Grade>, String> {
        let ask = || self.ask(Call::Grade { rubric: rubric.clone(), source: source.into() });
        // A worker that has failed is replaced, so a second try may well succeed.
        let reply = match ask().await {
            Ok(reply) => reply,
            Err(_) => ask().await?,
        };
        let Reply::Graded(grades) = reply else { return Err(UNEXPECTED.into()) };
        Ok(grades)
    }

    async fn expect(&self, rubric: &Rubric) -> Result<Vec<String>, String> {
        let Reply::Expected(packed) = self.ask(Call::Expect(rubric.clone())).await? else {
            return Err(UNEXPECTED.into());
        };
        packed
    }

    /// Gives the kernel's name, and the exercise's fields.
    async fn draft(&self, drafting: Drafting) -> Result<(String, String), String> {
        let Reply::Drafted(draft) = self.ask(Call::Draft(drafting)).await? else { return Err(UNEXPECTED.into()) };
        draft
    }

    async fn doubt(&self, rubric: Rubric, starter: &str) -> Result<Vec<Doubt>, String> {
        let call = Call::Doubt(rubric, starter.into());
        let Reply::Doubted(doubts) = self.ask(call).await? else { return Err(UNEXPECTED.into()) };
        Ok(doubts)
    }
}
