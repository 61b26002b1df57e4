//! Finds the buffers that launches share, and what each starts with.

use std::collections::BTreeMap;
use std::slice;

use ndrange_experiment::{DataShape, ImageSpec, Parameter, Spec};
use ndrange_protocol::{Given, KernelLaunch, Report};
use ndrange_values::Argument;

use super::buffer_error::BufferError;
use crate::arguments::{self, byte_count};
use crate::preparation::PreparedLaunch;
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Buffers {
    /// In the order in which the launches first take them.
    pub list: Vec<NamedBuffer>,
    /// That of the first file or image, which the guesses of later launches follow.
    pub data_shape: Option<DataShape>,
    /// The entries of the experiment's `buffers`. `None` is a guess.
    pub entries: BTreeMap<String, Option<Spec>>,
}

pub struct NamedBuffer {
    pub name: String,
    /// The first that takes it. It is `const` if no launch writes the buffer.
    pub parameter: Parameter,
    pub spec: Spec,
    /// Its contents, if they come from a file.
    pub held: Option<Argument>,
    /// Whether its length is a guess, which a later launch may raise.
    pub may_grow: bool,
}

impl NamedBuffer {
    pub fn byte_count(&self) -> u64 {
        byte_count(&self.parameter, &self.spec)
    }

    /// Enough for a trial by `parameter`, which may take its bytes as another type.
    pub fn given_to(&self, parameter: &Parameter) -> Given {
        match &self.held {
            Some(held) => Given::Held(self.spec.clone(), held.clone()),
            None if self.has_type_of(parameter) => Given::Spec(self.spec.clone()),
            None => Given::Spec(Spec::zeros(self.byte_count() / u64::from(parameter.scalar.size()))),
        }
    }

    fn has_type_of(&self, other: &Parameter) -> bool {
        let parameter = &self.parameter;
        parameter.kind == other.kind && parameter.scalar == other.scalar && parameter.is_struct == other.is_struct
    }

    fn has_size_of(&self, other: &Self) -> bool {
        let image_shape = |buffer: &Self| buffer.spec.image().and_then(ImageSpec::shape);
        self.byte_count() == other.byte_count() && image_shape(self) == image_shape(other)
    }

    fn grow_to(&mut self, bytes: u64) {
        if self.may_grow && bytes > self.byte_count() {
            self.spec = self.spec.with_length(bytes.div_ceil(self.parameter.scalar.size().into()));
        }
    }
}

impl Buffers {
    /// Puts what is known of each named buffer in place of its name, so that the rest can be guessed.
    ///
    /// Gives the name that each parameter asks for.
    pub fn resolve_names(
        &self,
        launch: &mut KernelLaunch,
        parameters: &[Parameter],
    ) -> Result<Vec<Option<String>>, Refusal> {
        let mut names = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            names.push(self.name_for(parameter, launch.given(index)));
        }
        let Ok(given) = &mut launch.arguments else { return Ok(names) };
        let given = given.get_or_insert_with(|| vec![Given::Guess; parameters.len()]);
        // A list may leave out the implicit parameters. Any other wrong length is kept, to be refused later.
        let listed = parameters.iter().filter(|parameter| !parameter.is_implicit).count();
        if (listed..parameters.len()).contains(&given.len()) {
            given.resize(parameters.len(), Given::Guess);
        }
        for (index, (given, parameter)) in given.iter_mut().zip(parameters).enumerate() {
            let Some(name) = &names[index] else { continue };
            if names[..index].contains(&names[index]) {
                return Err(BufferError::PassedTwice(name).into());
            }
            *given = self.resolve(name, parameter, given)?;
        }
        Ok(names)
    }

    /// Adds the buffers of a launch that has been prepared. Gives the one that each parameter names.
    pub fn add_launch(
        &mut self,
        launch: usize,
        names: &[Option<String>],
        report: &Report,
        prepared: &PreparedLaunch,
    ) -> Vec<Option<usize>> {
        self.data_shape = self.data_shape.or(report.data_shape);
        let mut named = Vec::new();
        for (index, (parameter, spec)) in report.parameters.iter().zip(&report.specs).enumerate() {
            let name = names[index].as_deref();
            let is_written = prepared.uses.parameters[index].is_written;
            // WGSL passes its plain values in buffers, and those belong to their launch.
            let has_entry = name.is_some_and(|name| self.entries.contains_key(name));
            let holds_values = spec.value().is_some() && !is_written && !has_entry;
            if !parameter.has_contents() || holds_values {
                named.push(None);
                continue;
            }
            let buffer_index = name.and_then(|name| self.index_of(name)).unwrap_or(self.list.len());
            if buffer_index == self.list.len() {
                let name = name.map_or_else(|| self.unused_name(parameter, launch), String::from);
                self.list.push(NamedBuffer {
                    name,
                    parameter: Parameter { is_const: true, ..parameter.clone() },
                    spec: spec.clone(),
                    held: prepared.held.get(index).cloned().flatten(),
                    may_grow: prepared.guessed[index].has_length(),
                });
            }
            let buffer = &mut self.list[buffer_index];
            buffer.parameter.is_const &= !is_written;
            buffer.grow_to(byte_count(parameter, spec));
            named.push(Some(buffer_index));
        }
        named
    }

    /// Makes two buffers fit to be swapped, and gives their indices. `data` holds the request's files.
    pub fn add_swap(&mut self, [one_name, other_name]: &[String; 2], data: &str) -> Result<[usize; 2], Refusal> {
        if one_name == other_name {
            return Err(BufferError::SwappedWithItself(one_name).into());
        }
        let [one, other] = match (self.index_of(one_name), self.index_of(other_name)) {
            (Some(one), Some(other)) => [one, other],
            (Some(one), None) => [one, self.add_partner(other_name, one, data)?],
            (None, Some(other)) => [self.add_partner(one_name, other, data)?, other],
            (None, None) => return Err(BufferError::UnknownInSwap(one_name).into()),
        };
        if !self.list[one].has_type_of(&self.list[other].parameter) {
            return Err(BufferError::SwapOfDifferentTypes(one_name, other_name).into());
        }
        let bytes = self.list[one].byte_count().max(self.list[other].byte_count());
        for index in [one, other] {
            self.list[index].grow_to(bytes);
            self.list[index].parameter.is_const = false;
        }
        Ok([one, other])
    }

    pub fn first_contents(&self) -> Result<Vec<Argument>, Refusal> {
        let parameters: Vec<_> = self.list.iter().map(|buffer| buffer.parameter.clone()).collect();
        let specs: Vec<_> = self.list.iter().map(|buffer| buffer.spec.clone()).collect();
        let held: Vec<_> = self.list.iter().map(|buffer| buffer.held.clone()).collect();
        arguments::build(&parameters, &specs, &held)
    }

    /// For each buffer, the index of the first that has its size.
    pub fn size_classes(&self) -> Vec<usize> {
        let mut classes = Vec::new();
        for (index, buffer) in self.list.iter().enumerate() {
            classes.push(self.list[..index].iter().position(|earlier| earlier.has_size_of(buffer)).unwrap_or(index));
        }
        classes
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|buffer| buffer.name == name)
    }

    fn find(&self, name: &str) -> Option<&NamedBuffer> {
        self.list.iter().find(|buffer| buffer.name == name)
    }

    /// The name that a parameter asks for. A guessed one asks for its own, unless that buffer is of another type.
    fn name_for(&self, parameter: &Parameter, given: Option<&Spec>) -> Option<String> {
        if let Some(spec) = given {
            return spec.shared_name().map(String::from);
        }
        let suits = self.find(&parameter.name).is_none_or(|buffer| buffer.has_type_of(parameter));
        if parameter.has_contents() && suits { Some(parameter.name.clone()) } else { None }
    }

    /// What to give a parameter that asks for the buffer `name`.
    fn resolve(&self, name: &str, parameter: &Parameter, given: &Given) -> Result<Given, Refusal> {
        let buffer = self.find(name);
        let can_take_it = buffer.map_or(parameter.has_contents(), |buffer| buffer.parameter.kind == parameter.kind);
        if !can_take_it {
            return Err(BufferError::WrongKind { name, parameter }.into());
        }
        if let Some(buffer) = buffer {
            // A guessed length is guessed again, since this launch may need more.
            return Ok(if buffer.may_grow { Given::Guess } else { buffer.given_to(parameter) });
        }
        match self.entries.get(name) {
            Some(Some(spec)) if *spec != Spec::Empty => Ok(Given::Spec(spec.clone())),
            None if *given != Given::Guess && name != parameter.name => Err(BufferError::Unknown(name).into()),
            _ => Ok(Given::Guess),
        }
    }

    /// A buffer that is spelled out in `args` goes by its parameter's name if it can, so that later launches can join it.
    fn unused_name(&self, parameter: &Parameter, launch: usize) -> String {
        if self.entries.contains_key(&parameter.name) || self.find(&parameter.name).is_some() {
            format!("{} of launch {}", parameter.name, launch + 1)
        } else {
            parameter.name.clone()
        }
    }

    /// Adds a buffer that no launch takes. Its type, and what its entry leaves open, are those of the one it is swapped with.
    fn add_partner(&mut self, name: &str, swapped_with: usize, data: &str) -> Result<usize, Refusal> {
        let entry = self.entries.get(name).ok_or(BufferError::UnknownInSwap(name))?;
        let model = &self.list[swapped_with];
        let given = entry.clone().map_or(Given::Guess, Given::Spec);
        let listed_parameter = Parameter { is_implicit: false, ..model.parameter.clone() };
        let supplied = arguments::supplied(&[given], &[listed_parameter], data)?;
        let mut spec = model.spec.clone();
        arguments::apply(&supplied.specs, slice::from_mut(&mut spec));
        let held = if entry.is_some() { supplied.held[0].clone() } else { model.held.clone() };
        let parameter = model.parameter.clone();
        self.list.push(NamedBuffer { name: name.into(), parameter, spec, held, may_grow: false });
        Ok(self.list.len() - 1)
    }
}
