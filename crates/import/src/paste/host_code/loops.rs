//! Runs host code's loops: turn by turn while their conditions are known, and otherwise all turns at once.

use super::interpreter::{Flow, Interpreter};
use super::launches::Certainty;
use super::syntax::Loop;
use super::value::Names;

/// A nest of loops is run turn by turn for so many steps.
const LOOP_STEPS: usize = 20_000;

impl Interpreter<'_> {
    pub fn run_loop(&mut self, repeated: &Loop) -> Flow {
        let outer_end = self.loop_end;
        let end = *self.loop_end.get_or_insert(self.steps + LOOP_STEPS);
        let flow = self.catching(Flow::Break, |this| this.turns(repeated, end));
        self.loop_end = outer_end;
        flow
    }

    /// From the step `end` on, the remaining turns are taken as any number of them.
    fn turns(&mut self, repeated: &Loop, end: usize) -> Flow {
        let start = self.snapshot();
        let mut assumed = Names::new();
        let mut flow = if repeated.tests_first { Flow::Next } else { self.turn(repeated) };
        while flow == Flow::Next {
            let condition = self.value_if_any(repeated.condition.as_ref());
            assumed.extend(condition.assumed.clone());
            match condition.truth() {
                Some(true) if self.steps < end => flow = self.turn(repeated),
                Some(false) if assumed.is_empty() => break,
                Some(false) => {
                    // Under other assumptions the loop could have changed more, or less.
                    let ended = self.snapshot();
                    self.with_certainty(Certainty::Unlikely, |this| this.any_number_of_turns(repeated));
                    let after_more_turns = std::mem::replace(&mut self.scopes, ended);
                    self.scopes.join(&after_more_turns, &assumed, self.answers);
                    self.scopes.join(&start, &assumed, self.answers);
                    break;
                }
                _ => {
                    self.any_number_of_turns(repeated);
                    break;
                }
            }
        }
        flow
    }

    fn turn(&mut self, repeated: &Loop) -> Flow {
        let flow = self.catching(Flow::Continue, |this| this.statement(&repeated.body));
        match &repeated.step {
            Some(step) if flow == Flow::Next => self.for_effect(step),
            _ => flow,
        }
    }

    fn any_number_of_turns(&mut self, repeated: &Loop) {
        self.any_number_of_times(|this| {
            this.turn(repeated);
            this.value_if_any(repeated.condition.as_ref());
        });
    }

    /// Stands for any number of runs of `work`: whatever it can change is unknown afterwards.
    pub fn any_number_of_times(&mut self, work: impl Fn(&mut Self)) {
        while !self.is_spent() {
            let before = self.snapshot();
            let earlier_jumps = self.jumps.len();
            self.with_certainty(Certainty::Unknown, &work);
            for jump in &self.jumps[earlier_jumps..] {
                self.scopes.forget_changes(&jump.scopes, self.answers);
            }
            self.scopes.forget_changes(&before, self.answers);
            if self.scopes == before {
                break;
            }
        }
    }
}
