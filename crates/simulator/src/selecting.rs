//! Answers a selection in a launch whose history was too large to keep, from the groups that it concerns.

use ndrange_findings::{Focus, Inspection};

use crate::execution::groups::Runner;
use crate::execution::machine::Order;
use crate::group::group_count;
use crate::inspection::emitter::EventEmitter;
use crate::inspection::inspector::Inspector;
use crate::inspection::survey::Survey;
use crate::limits::Halt;
use crate::lowering::kernel::lower;
use crate::lowering::state::Purpose;
use crate::simulation::Simulator;

impl Simulator<'_> {
    /// It serves every selection in this launch. `None` if the launch cannot start, or is cancelled.
    pub fn survey(&self) -> Option<Survey> {
        let code = lower(self.program, self.kernel, Purpose::Running);
        let mut machine = self.machine_for_all_groups(&code).ok()?;
        let mut runner = Runner::new(&mut machine, self.budget).ok()?;
        machine.survey = Some(Survey::new(&machine.objects()));
        // What was seen before a halt is still true.
        match runner.run_each(&mut machine, &mut (0..group_count(self.range)), Order::Lockstep, self.progress) {
            Err(Halt::Cancelled) => None,
            _ => machine.survey,
        }
    }

    /// It also gives the number of groups that it simulated. `None` if the launch has no such item.
    pub fn inspect(&self, focus: &Focus, survey: &Survey) -> Option<(Inspection, u32)> {
        let code = lower(self.program, self.kernel, Purpose::Stepping);
        let mut machine = self.machine(&code).ok()?;
        let mut runner = Runner::new(&mut machine, self.budget).ok()?;
        let mut inspector = Inspector::new(focus, self.range, &code, machine.objects())?;
        let followed = inspector.followed_groups(self.range);
        let visitors = inspector.visitors_of_element(survey);
        // What an atomic gives one group depends on those before it, so then they run too, unobserved.
        let has_tickets = code.has_tickets();
        let is_visitor = |number: u32| visitors.iter().any(|visitors| visitors.includes(number));
        let last = (0..group_count(self.range)).rfind(|number| followed.contains(number) || is_visitor(*number))?;

        let mut emitter = Some(EventEmitter::new(&mut inspector, &code, &machine.memory));
        let mut simulated = 0;
        for number in 0..=last {
            let wants_visitors = emitter.as_ref().is_some_and(EventEmitter::wants_other_groups);
            let is_observed = followed.contains(&number) || (wants_visitors && is_visitor(number));
            let order = if is_observed { Order::OneByOne } else { Order::Lockstep };
            if is_observed {
                machine.events = emitter.take();
            } else if !has_tickets {
                continue;
            }
            simulated += 1;
            let outcome = runner.run_each(&mut machine, &mut std::iter::once(number), order, self.progress);
            emitter = emitter.or(machine.events.take());
            if outcome.is_err() {
                break;
            }
        }
        Some((inspector.finish(Some(survey)), simulated))
    }
}
