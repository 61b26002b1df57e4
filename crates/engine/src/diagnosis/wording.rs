//! Every word of a diagnosis, but for the messages of its findings.

use ndrange_experiment::{Experiment, Key, Language, ParameterKind, Suggestion};
use ndrange_launch::Sizes;
use ndrange_protocol::{Diagnosis, Standing};
use ndrange_text::{AXIS_NAMES, Terms, capitalised, counted, grouped, joined, quoted, shape};

use super::awkward::Twist;
use super::bench::{Bench, Case};
use super::cause::Cause;
use crate::guessing::{Guessed, Integer, length_of, with_length};

/// More guesses than this are counted, and not named.
const MOST_NAMED: usize = 6;

pub fn how_long(buffer: &str) -> String {
    format!("How long is {}? Its length is a guess.", quoted(buffer))
}

/// As in `a, b and c`.
fn listed(parts: &[String]) -> String {
    match parts {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", joined(others, ", ")),
        _ => joined(parts, ""),
    }
}

fn named(names: &[String]) -> String {
    if names.len() <= MOST_NAMED {
        return listed(names);
    }
    format!("{} and {} more", joined(&names[..MOST_NAMED - 1], ", "), names.len() + 1 - MOST_NAMED)
}

impl Bench<'_> {
    fn terms(&self) -> &'static Terms {
        self.report.language.terms()
    }

    fn name_of(&self, parameter: usize) -> String {
        quoted(&self.parameters()[parameter].name)
    }

    fn size_along(&self, axis: usize) -> Option<&Integer> {
        self.uses().sizes_along(axis, self.dim()).first().copied()
    }

    fn groups_of(&self, group: Sizes) -> String {
        format!("{}s of {}", self.terms().group, shape(&group[..self.dim()]))
    }

    pub fn size_label(&self, case: &Case) -> String {
        shape(&case.shape.sizes[..self.dim()])
    }

    /// What sets a case apart, for a list of those that were tried.
    pub fn label(&self, twist: Twist, case: &Case) -> String {
        match twist {
            Twist::UnequalSides | Twist::Ragged => self.size_label(case),
            Twist::OtherGroup => self.groups_of(case.shape.group),
            Twist::SeveralGroups => counted(case.shape.groups[0], self.terms().group),
            Twist::MoreTurns => "more turns of its loop".into(),
            Twist::RandomData => "random data".into(),
        }
    }

    pub fn phrase(&self, twist: Twist, case: &Case) -> String {
        let is_size = matches!(twist, Twist::UnequalSides | Twist::Ragged);
        format!("{} {}", if is_size { "at" } else { "with" }, self.label(twist, case))
    }

    /// `shown` is the case in which the first concern was met, unless that is the run.
    pub fn headline(&self, diagnosis: &Diagnosis, shown: Option<(Twist, &Case)>) -> String {
        let size = &diagnosis.tried[0];
        let Some(first) = diagnosis.concerns.first() else {
            let others = if diagnosis.tried.len() > 1 { ", nor in the other cases that were tried" } else { "" };
            return format!("No bug at {size}{others}.");
        };
        let fault = first.findings.first().map(|met| &met.finding.fault);
        let title = fault.map_or("", |fault| fault.category().title());
        let conditions = if diagnosis.count(Standing::Condition) > 1 { "some conditions" } else { "one condition" };
        match (first.standing, shown) {
            (Standing::Bug, Some((twist, case))) => {
                let lead =
                    if self.checked.findings.is_empty() { format!("Fine at {size}, but ") } else { String::new() };
                let noun = fault.map(|fault| fault.category().noun()).unwrap_or_default();
                capitalised(&format!("{lead}{noun} {}.", self.phrase(twist, case)))
            }
            (Standing::Bug, None) => format!("{title} at {size}, and no guess is the cause."),
            (Standing::Question, _) => "The checks found something, but a guess may be the cause.".into(),
            _ if self.checked.findings.is_empty() => format!("No bug at {size}, but it has {conditions}."),
            _ => format!("No certain bug, but it has {conditions}."),
        }
    }

    /// Names what was guessed. `others` are the cases that were tried besides the run.
    pub fn guesses(&self, others: &[String]) -> String {
        let with = |is_wanted: &dyn Fn(ParameterKind, Guessed) -> bool| {
            let indices = 0..self.parameters().len();
            let wanted =
                indices.filter(|&index| is_wanted(self.parameters()[index].kind, self.prepared.guessed[index]));
            Vec::from_iter(wanted.map(|index| self.name_of(index)))
        };
        let values = with(&|kind, guessed| kind == ParameterKind::Value && guessed != Guessed::Nothing);
        let lengths = with(&|kind, guessed| kind != ParameterKind::Value && guessed.has_length());
        let mut contents = with(&|kind, guessed| kind != ParameterKind::Value && guessed.has_contents());
        contents.retain(|name| !lengths.contains(name));

        let mut parts = Vec::new();
        match (self.ours.extent, self.ours.group) {
            (true, _) => parts.push("the launch".into()),
            (false, true) => parts.push(format!("the {}", self.terms().local_size)),
            (false, false) => {}
        }
        let template = self.prepared.function().guessed_template_parameters.iter().map(|name| quoted(name));
        let names = Vec::from_iter(template.chain(values).chain(lengths));
        parts.extend((!names.is_empty()).then(|| named(&names)));
        parts.extend((!contents.is_empty()).then(|| format!("the contents of {}", named(&contents))));
        if parts.is_empty() {
            return String::new();
        }
        let tried = if others.is_empty() { String::new() } else { format!(" Also tried: {}.", joined(others, "; ")) };
        format!("Guessed: {}.{tried}", joined(parts, "; "))
    }

    pub fn summary(&self, cause: &Cause, case: &Case) -> String {
        let Terms { work_item, group, local_size, atomic_add, .. } = self.terms();
        let line_of = |line| self.report.headers.name(line);
        match cause {
            Cause::Certain => String::new(),
            Cause::OneTooMany(line) => format!("The test on line {} lets one too many through.", line_of(*line)),
            Cause::Padding { has_guard: true } => {
                format!("The guard does not keep the {work_item}s past the end from getting here.")
            }
            Cause::Padding { has_guard: false } => {
                format!(
                    "The launch has more {work_item}s than there are elements, and no guard stops those past the end."
                )
            }
            Cause::SwappedSides => {
                "It works on a square, but not if the sides differ. One side may stand where the other belongs.".into()
            }
            Cause::Overwriting => format!(
                "Different {group}s write the same elements, and leave the rest unwritten. Check which IDs the index uses."
            ),
            Cause::NeedsMultiple(multiple) => self.needs_multiple(*multiple),
            Cause::NeedsSquare => match [0, 1].map(|axis| self.size_along(axis)) {
                [Some(width), Some(height)] => {
                    format!("Right only if {} equals {}.", quoted(&width.name), quoted(&height.name))
                }
                _ => "Right only if the problem is square.".into(),
            },
            Cause::NeedsGroup { group, is_upper_limit: false } => format!("Needs {}.", self.groups_of(*group)),
            Cause::NeedsGroup { group, is_upper_limit: true } => {
                format!("Needs {}s of at most {}.", self.terms().group, shape(&group[..self.dim()]))
            }
            Cause::NeedsOneGroup => format!("Right only for a launch of one {group}."),
            Cause::NeedsOneGroupAlong(axis) => {
                format!("Right only for a launch of one {group} along {}.", AXIS_NAMES[*axis])
            }
            Cause::NeedsOneMore(index) => format!("Right only if {} has room for one more.", self.name_of(*index)),
            Cause::NeedsDistinct(index) => format!(
                "Right only if no two elements of {} lead to the same place. If they may, use an atomic such as {atomic_add}.",
                self.name_of(*index)
            ),
            Cause::NeedsAssertion(line) => {
                format!("Needs arguments that pass its assertion on line {}.", line_of(*line))
            }
            Cause::NeedsSameValue(name) => {
                format!(
                    "Right only as long as all {work_item}s that write one element of {} write the same value.",
                    quoted(name)
                )
            }
            Cause::TemplateArguments => {
                let names = Vec::from_iter(
                    self.prepared.function().guessed_template_parameters.iter().map(|name| quoted(name)),
                );
                let verb = if names.len() > 1 { "are" } else { "is" };
                format!("What {verb} {}? Type the template arguments after the kernel's name.", listed(&names))
            }
            Cause::Length(index, needed) => self.asks_for_length(*index, *needed, case),
            Cause::Number(name) => {
                let integer = self.uses().integers.iter().find(|integer| integer.name == *name);
                let value = integer.and_then(|integer| integer.value_in(&case.specs[integer.parameter]));
                let guess = value.map_or_else(|| "a guess".into(), |value| format!("guessed as {}", grouped(value)));
                format!("What is {}? This depends on it, and it is {guess}.", quoted(name))
            }
            Cause::Data(Some(index)) => {
                format!("What does {} hold? This depends on its contents, which are a guess.", self.name_of(*index))
            }
            Cause::Data(None) => "What do the inputs hold? This depends on their contents, which are a guess.".into(),
            Cause::GroupSize => format!("What is the {local_size}? This depends on it, and it is a guess."),
            Cause::Start(index) => format!(
                "What lies before {}? The host code passes a pointer into a buffer, but here it is a buffer of its own.",
                self.name_of(*index)
            ),
            Cause::Untried => "What are the real sizes? The kernel takes too long to try others.".into(),
        }
    }

    fn needs_multiple(&self, multiple: Sizes) -> String {
        let no_guard = if self.guarded_axes() == 0 { " It has no guard." } else { "" };
        // With no local size, OpenCL launches any number of items.
        let is_any_launch =
            self.checked.request.launch.settings.as_ref().is_some_and(|given| given.launch.local.is_none());
        if is_any_launch
            && !no_guard.is_empty()
            && multiple == self.run.shape.group
            && self.report.language == Language::OpenCl
        {
            return format!("Right only if the global size is exactly the number of elements.{no_guard}");
        }
        let mut parts = Vec::new();
        for axis in (0..self.dim()).filter(|&axis| multiple[axis] > 1) {
            let side =
                if self.dim() == 1 { "the number of elements" } else { ["the width", "the height", "the depth"][axis] };
            let name = self.size_along(axis).or(self.size_along(0).filter(|_| !self.has_two_sides()));
            let name = name.map_or_else(|| side.into(), |integer| quoted(&integer.name));
            parts.push(format!("{name} is a multiple of {}", grouped(multiple[axis])));
        }
        parts.dedup();
        format!("Right only if {}.{no_guard}", listed(&parts))
    }

    fn asks_for_length(&self, index: usize, needed: u64, case: &Case) -> String {
        let parameter = &self.parameters()[index];
        if parameter.kind == ParameterKind::Image {
            return format!("How large is {}? Its size is a guess.", self.name_of(index));
        }
        let length = length_of(parameter, &case.specs[index]);
        let size = self.size_along(0).filter(|size| size.value_in(&case.specs[size.parameter]) == Some(length));
        let elements = match size.filter(|_| needed > length && needed - length < length) {
            Some(size) => format!("{} + {} elements", quoted(&size.name), grouped(needed - length)),
            None => counted(needed, "element"),
        };
        format!("Does {} have {elements}? Its length of {} is a guess.", self.name_of(index), grouped(length))
    }

    /// What takes up the answer that a question proposes, or meets a condition.
    pub fn answer(&self, cause: &Cause) -> Option<Suggestion> {
        match *cause {
            Cause::Length(index, needed @ 1..) => {
                let mut entries = self.checked.experiment.typed_arguments();
                entries.resize(self.parameters().len(), None);
                entries[index] = Some(with_length(&self.parameters()[index], &self.run.specs[index], needed));
                let mut changed = Experiment::default();
                changed.set_arguments(&entries);
                Some(Suggestion {
                    label: format!("Give {} {}", self.name_of(index), grouped(needed)),
                    changes: vec![(Key::Args, changed.get(Key::Args).into()), (Key::Guessed, String::new())],
                })
            }
            Cause::NeedsGroup { group, .. } => {
                let shape = self.other_groups(&self.run).into_iter().find(|shape| shape.group == group)?;
                Some(self.offer(format!("Run it with {}", self.groups_of(group)), &self.reshaped(&self.run, shape)?))
            }
            Cause::NeedsOneGroup => {
                Some(self.offer(format!("Run it with one {}", self.terms().group), &self.with_one_group(&self.run)?))
            }
            _ => None,
        }
    }
}
