//! One line of help for each built-in function.

use crate::mistake::Mistakes;

#[derive(Clone, Debug, PartialEq)]
pub struct Builtin {
    pub name: String,
    /// Its name with its parameters, such as `get_global_id(axis)`.
    pub call: String,
    pub help: String,
}

pub(crate) fn read_builtins(file: &str, mistakes: &mut Mistakes) -> Vec<Builtin> {
    let mut builtins = Vec::new();
    for (number, line) in (1..).zip(file.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let Some((call, help)) = line.split_once(" | ") else {
            mistakes.add(number, "A built-in is written “name(parameters) | help”.");
            continue;
        };
        let name = call.split('(').next().unwrap_or_default();
        builtins.push(Builtin { name: name.into(), call: call.into(), help: help.into() });
    }
    builtins
}
