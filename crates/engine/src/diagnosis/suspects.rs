//! The guesses that go into the address or the value at which a finding was made, going by the code alone.

use ndrange_experiment::ParameterKind;
use ndrange_findings::{Fault, Finding};

use super::bench::Bench;
use crate::guessing::{Inputs, Role};

impl Bench<'_> {
    fn inputs_of(&self, finding: &Finding) -> Inputs {
        let addresses = |line| self.uses().on_line(line).addresses;
        let on_lines = match &finding.fault {
            Fault::Race(race) => addresses(race.earlier.line).union(addresses(race.later.line)),
            Fault::DivisionByZero | Fault::ConversionOverflow { .. } => self.uses().on_line(finding.line).values,
            _ => addresses(finding.line),
        };
        let Some(buffer) = self.buffer_of(finding) else { return on_lines };
        // A line may have accesses to other buffers too.
        let usage = self.uses().parameters[buffer];
        let mut inputs =
            if usage.addressed_by.numbers == 0 { on_lines } else { on_lines.intersection(usage.addressed_by) };
        // The members of a struct are not followed, and any of them may be a size.
        for (index, parameter) in self.parameters().iter().enumerate().take(u64::BITS as usize) {
            if parameter.kind == ParameterKind::Value && (parameter.is_struct || parameter.name.contains('.')) {
                inputs.numbers |= u64::from(!parameter.is_webgpu_resource()) << index;
            }
        }
        inputs
    }

    /// The first buffer among them whose contents are a guess.
    pub fn suspect_data(&self, finding: &Finding) -> Option<usize> {
        let data = self.inputs_of(finding).data;
        (0..self.parameters().len().min(u64::BITS as usize)).find(|&index| {
            let is_guessed = self.prepared.guessed[index].has_contents() && self.uses().parameters[index].is_read;
            data & 1 << index != 0 && is_guessed && self.parameters()[index].kind != ParameterKind::Local
        })
    }

    /// The name of the first guessed number among them that does not follow from the launch.
    /// With `takes_sizes`, only one that a guard compares with does.
    pub fn suspect_number(&self, finding: &Finding, takes_sizes: bool) -> Option<&str> {
        let numbers = self.inputs_of(finding).numbers;
        let uses = self.uses();
        let is_among = |slot: usize| slot < u64::BITS as usize && numbers & 1 << slot != 0;
        let is_guessed = |parameter: usize| self.prepared.guessed[parameter].has_contents();
        for integer in uses.integers.iter().filter(|integer| is_among(integer.slot) && is_guessed(integer.parameter)) {
            let role = uses.role_of(integer, self.dim());
            let follows_launch = if takes_sizes { false } else { role.is_size() || role == Role::GroupSize };
            if !follows_launch && !uses.parameters[integer.slot].is_a_bound {
                return Some(&integer.name);
            }
        }
        let is_integer = |index: usize| uses.integers.iter().any(|integer| integer.parameter == index);
        let mut parameters = self.parameters().iter().enumerate();
        let other = parameters.find(|&(index, parameter)| {
            parameter.kind == ParameterKind::Value && is_among(index) && is_guessed(index) && !is_integer(index)
        });
        other.map(|(_, parameter)| parameter.name.as_str())
    }

    /// The parameter that a finding's access is to, if it is to one.
    pub fn buffer_of(&self, finding: &Finding) -> Option<usize> {
        let (name, _) = finding.fault.element()?;
        self.parameters().iter().position(|parameter| parameter.name == name)
    }
}
