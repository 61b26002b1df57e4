//! Finds the buffers that launches share, and what each starts with.

use std::collections::BTreeMap;

use ndrange_experiment::{Code, DataShape, Parameter, Spec, Status};
use ndrange_protocol::{Given, Report, Request};
use ndrange_text::{quoted, with_article};
use ndrange_values::Argument;

use crate::arguments::{self, byte_count};
use crate::guessing::Guessed;
use crate::preparation::PreparedLaunch;
use crate::refusal::Refusal;

pub struct NamedBuffer {
    pub name: String,
    /// The first that takes it. It is `const` if no launch writes the buffer.
    pub parameter: Parameter,
    pub spec: Spec,
    /// Its contents, if they come from a file.
    pub held: Option<Argument>,
    /// Whether its length is a guess, which a later launch may raise.
    may_grow: bool,
}

#[derive(Default)]
pub struct Buffers {
    pub list: Vec<NamedBuffer>,
    pub data_shape: Option<DataShape>,
    /// The entries of `buffers`.
    pub entries: BTreeMap<String, Option<Spec>>,
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Status::Invalid, Code::ClInvalidArgValue, message)
}

fn are_alike(one: &Parameter, other: &Parameter) -> bool {
    (one.kind, one.scalar, one.is_struct) == (other.kind, other.scalar, other.is_struct)
}

impl NamedBuffer {
    pub fn byte_count(&self) -> u64 {
        byte_count(&self.parameter, &self.spec)
    }

    /// Enough for a trial by `parameter`, which may take its bytes as another type.
    pub fn given_to(&self, parameter: &Parameter) -> Given {
        match &self.held {
            Some(held) => Given::Held(self.spec.clone(), held.clone()),
            None if are_alike(&self.parameter, parameter) => Given::Spec(self.spec.clone()),
            None => Given::Spec(Spec::zeros(self.byte_count() / u64::from(parameter.scalar.size()))),
        }
    }
}

impl Buffers {
    fn place_of(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|known| known.name == name)
    }

    /// The name that a parameter asks for. A guessed one asks for its own, unless that is of another type.
    fn name_for(&self, parameter: &Parameter, given: Option<&Spec>) -> Option<String> {
        let is_taken =
            self.place_of(&parameter.name).is_some_and(|known| !are_alike(&self.list[known].parameter, parameter));
        match given {
            Some(spec) => spec.shared_name().map(String::from),
            None => (parameter.has_contents() && !is_taken).then(|| parameter.name.clone()),
        }
    }

    /// Puts what is known of each named buffer in place of its name, so that the rest can be guessed. Gives the names.
    pub fn look_up(&self, request: &mut Request, parameters: &[Parameter]) -> Result<Vec<Option<String>>, Refusal> {
        let names = Vec::from_iter(
            parameters
                .iter()
                .enumerate()
                .map(|(place, parameter)| self.name_for(parameter, request.launch.given(place))),
        );
        let Ok(given) = &mut request.launch.arguments else { return Ok(names) };
        let given = given.get_or_insert_with(|| vec![Given::Guess; parameters.len()]);
        if given.len() >= parameters.iter().filter(|own| !own.is_implicit).count() {
            given.resize(given.len().max(parameters.len()), Given::Guess);
        }
        for (place, ((given, parameter), name)) in given.iter_mut().zip(parameters).zip(&names).enumerate() {
            let Some(name) = name else { continue };
            let known = self.place_of(name).map(|known| &self.list[known]);
            let entry = self.entries.get(name);
            *given = match (known, entry) {
                _ if names[..place].contains(&Some(name.clone())) => {
                    let message = format!("The buffer {} is passed twice, which NDRange Lab cannot run.", quoted(name));
                    return Err(Refusal::new(Status::Unsupported, Code::ClInvalidArgValue, message));
                }
                _ if known.map_or(!parameter.has_contents(), |known| known.parameter.kind != parameter.kind) => {
                    return Err(invalid(format!(
                        "{} is {}, so it cannot take {}.",
                        parameter.name,
                        with_article(&parameter.declared),
                        quoted(name)
                    )));
                }
                (Some(known), _) if !known.may_grow => known.given_to(parameter),
                (None, Some(Some(spec))) if *spec != Spec::Empty => Given::Spec(spec.clone()),
                (None, None) if *given != Given::Guess && *name != parameter.name => {
                    return Err(invalid(arguments::no_such_buffer(name)));
                }
                _ => Given::Guess,
            };
        }
        Ok(names)
    }

    /// Takes in the buffers of a launch that has been prepared. Gives the one that each parameter names.
    pub fn take_in(
        &mut self,
        names: &[Option<String>],
        launch: usize,
        report: &Report,
        ready: &PreparedLaunch,
    ) -> Vec<Option<usize>> {
        self.data_shape = self.data_shape.or(report.data_shape);
        let each = |(place, (parameter, spec)): (usize, (&Parameter, &Spec))| {
            let is_written = ready.uses.parameters[place].is_written;
            let name = &names[place];
            // WGSL passes its plain values in buffers, and those belong to their launch.
            let holds_values = spec.value().is_some()
                && !is_written
                && name.as_ref().is_none_or(|name| !self.entries.contains_key(name));
            if !parameter.has_contents() || holds_values {
                return None;
            }
            // A buffer that is given in place goes by its parameter's name too, so that later launches can join it.
            let known = name.as_ref().and_then(|name| self.place_of(name)).unwrap_or_else(|| {
                let is_used = |name: &String| {
                    self.entries.contains_key(name) || self.list.iter().any(|known| known.name == *name)
                };
                let own_name = if is_used(&parameter.name) {
                    format!("{} of launch {}", parameter.name, launch + 1)
                } else {
                    parameter.name.clone()
                };
                self.list.push(NamedBuffer {
                    name: name.clone().unwrap_or(own_name),
                    parameter: Parameter { is_const: true, ..parameter.clone() },
                    spec: spec.clone(),
                    held: ready.held.get(place).cloned().flatten(),
                    may_grow: ready.guessed[place] != Guessed::Nothing,
                });
                self.list.len() - 1
            });
            self.list[known].parameter.is_const &= !is_written;
            self.grow(known, byte_count(parameter, spec));
            Some(known)
        };
        report.parameters.iter().zip(&report.specs).enumerate().map(each).collect()
    }

    fn grow(&mut self, place: usize, bytes: u64) {
        let own = &mut self.list[place];
        if own.may_grow && bytes > own.byte_count() {
            own.spec = own.spec.with_length(bytes.div_ceil(own.parameter.scalar.size().into()));
        }
    }

    /// A buffer that no launch takes gets its type from the one that it is swapped with.
    pub fn pair(&mut self, names: &[String; 2], data: &str) -> Result<[usize; 2], Refusal> {
        let missing = |name: &String| invalid(format!("swap names {}, but there is no such buffer.", quoted(name)));
        if names[0] == names[1] {
            return Err(invalid(format!(
                "{} cannot be swapped with itself. Choose another buffer.",
                quoted(&names[0])
            )));
        }
        let partner = names.iter().find_map(|name| self.place_of(name)).ok_or_else(|| missing(&names[0]))?;
        for name in names {
            if self.place_of(name).is_none() {
                let entry = self.entries.get(name).ok_or_else(|| missing(name))?;
                let parameter = self.list[partner].parameter.clone();
                let supplied = arguments::supplied(
                    &[entry.clone().map_or(Given::Guess, Given::Spec)],
                    &[Parameter { is_implicit: false, ..parameter.clone() }],
                    data,
                )?;
                let mut spec = [self.list[partner].spec.clone()];
                arguments::apply(&supplied.specs, &mut spec);
                let held = if entry.is_some() { supplied.held[0].clone() } else { self.list[partner].held.clone() };
                let [spec] = spec;
                self.list.push(NamedBuffer { name: name.clone(), parameter, spec, held, may_grow: false });
            }
        }
        let [one, other] = [0, 1].map(|side| self.place_of(&names[side]).unwrap_or(partner));
        if !are_alike(&self.list[one].parameter, &self.list[other].parameter) {
            return Err(invalid(format!(
                "{} and {} are of different types, so they cannot be swapped.",
                quoted(&names[0]),
                quoted(&names[1])
            )));
        }
        let bytes = self.list[one].byte_count().max(self.list[other].byte_count());
        for place in [one, other] {
            self.grow(place, bytes);
            self.list[place].parameter.is_const = false;
        }
        Ok([one, other])
    }

    pub fn first_contents(&self) -> Result<Vec<Argument>, Refusal> {
        let (parameters, specs): (Vec<_>, Vec<_>) =
            self.list.iter().map(|own| (own.parameter.clone(), own.spec.clone())).unzip();
        arguments::build(&parameters, &specs, &Vec::from_iter(self.list.iter().map(|own| own.held.clone())))
    }
}
