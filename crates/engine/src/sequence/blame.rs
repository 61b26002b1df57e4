//! Tells the visitor which launch of a sequence a refusal is about.

use ndrange_experiment::{Code, Key, Suggestion};
use ndrange_protocol::Request;

use crate::refusal::Refusal;

/// `launch` and `round` count from 0.
pub fn blame_launch(mut refusal: Refusal, request: &Request, launch: usize, round: u32) -> Refusal {
    let Some(sequence) = &request.sequence else { return refusal };
    let concerns_all_launches = matches!(
        refusal.problem.code,
        Code::ClBuildProgramFailure | Code::UnsupportedSource | Code::ClInvalidBuildOptions | Code::Cancelled
    );
    if concerns_all_launches {
        return refusal;
    }
    let number = launch + 1;
    let when = if sequence.rounds > 1 { format!(", where round is {round}") } else { String::new() };
    refusal.problem.message = format!("In launch {number}{when}: {}", refusal.problem.message);
    if launch == sequence.shown {
        return refusal;
    }
    // A fix changes the launch that is shown, so the one at fault must be shown first.
    refusal.with_fix(Suggestion::one(format!("Show launch {number}"), Key::Launch, launch.to_string()))
}
