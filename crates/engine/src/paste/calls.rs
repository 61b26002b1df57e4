//! Finds the launches in host code.

use std::ops::Range;

use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::protocol::Pasted;
use ndrange_text::{quoted, shape};

use super::program::Program;
use super::reading::{MAX_READINGS, launch};

type Argument<'a> = Option<&'a Range<usize>>;

struct Call<'a> {
    program: &'a Program<'a>,
    reading: Pasted,
}

impl Call<'_> {
    fn sizes(&mut self, what: &str, argument: Argument) -> Option<(String, Vec<u64>)> {
        let found = argument.ok_or_else(|| format!("The {what} is missing.")).and_then(|span| {
            let written = self.program.written(span);
            match self.program.sizes(span) {
                Ok(sizes) if sizes.len() <= 3 => Ok((written.into(), sizes)),
                Ok(_) => Err(format!("The {what}, {}, has more than three axes.", quoted(written))),
                Err(cause) => Err(format!("Cannot resolve the {what}, {}: {cause}.", quoted(written))),
            }
        });
        found.map_err(|sentence| self.reading.unresolved.push(sentence)).ok()
    }

    /// OpenCL's offset, global size and local size. Those that are left out at the end are NULL.
    fn items(&mut self, dim: Option<usize>, [offset, global, local]: [Argument; 3]) {
        for (key, what, argument) in
            [(Key::Offset, "offset", offset), (Key::Global, "global size", global), (Key::Local, "local size", local)]
        {
            if argument.is_none() && key != Key::Global {
                self.reading.set(key, "");
            } else if let Some((written, mut sizes)) = self.sizes(what, argument) {
                // In C, a bare 0 is a null pointer.
                sizes.truncate(if written == "0" { 0 } else { dim.unwrap_or(3) });
                self.reading.set_sizes(key, &written, &sizes);
            }
        }
    }

    /// CUDA and WebGPU count groups, where OpenCL counts work-items.
    fn groups(&mut self, names: [&str; 2], arguments: [Option<Range<usize>>; 2]) {
        let [groups, local] = [0, 1].map(|which| self.sizes(names[which], arguments[which].as_ref()));
        let used = |found: &Option<(String, Vec<u64>)>| {
            found.iter().flat_map(|(_, sizes)| sizes.iter().rposition(|&size| size != 1)).max()
        };
        let dim = used(&groups).max(used(&local)).unwrap_or(0) + 1;
        let filled = |sizes: &[u64]| Vec::from_iter((0..dim).map(|axis| sizes.get(axis).copied().unwrap_or(1)));
        let Some((written, local)) = local.map(|(written, sizes)| (written, filled(&sizes))) else { return };
        self.reading.set_sizes(Key::Local, &written, &local);
        let Some((written, groups)) = groups.map(|(written, sizes)| (written, filled(&sizes))) else { return };
        self.reading.note("groups", &written, shape(&groups));
        let global = Vec::from_iter(groups.iter().zip(local).map(|(groups, local)| groups.saturating_mul(local)));
        self.reading.set_sizes(Key::Global, "groups × local", &global);
    }
}

pub(super) fn launches(text: &str) -> Vec<Pasted> {
    let program = Program::new(text);
    let places = || 0..program.tokens.len();
    // From a call's opening bracket to its closing one, as one list.
    let bracket = |name: usize| {
        Some(name + 1..program.arguments(name + 1).last()?.end + 1).filter(|span| span.end <= program.tokens.len())
    };
    let is_dispatch = |place: usize| ["dispatchWorkgroups", "dispatch_workgroups"].contains(&program.token(place));
    let group_size =
        places().find(|&place| program.token(place) == "workgroup_size" && program.token(place + 1) == "(");
    let is_dispatched = places().any(is_dispatch);

    let read = |place: usize| {
        let (name, opener) = (program.token(place), program.token(place + 1));
        let all = ["(", "<<<"].contains(&opener).then(|| program.arguments(place + 1))?;
        let (named, given): (Vec<_>, Vec<_>) = all.into_iter().partition(|span| program.token(span.start + 1) == "=");
        let keyword = |word: &str| {
            named.iter().find(|span| program.token(span.start).contains(word)).map(|span| span.start + 2..span.end)
        };
        let takes_queue =
            given.first().is_some_and(|span| span.len() <= 3 && program.written(span).to_lowercase().contains("queue"));
        let call =
            |form: &str| Call { program: &program, reading: launch(format!("{form} on line {}", program.line(place))) };
        let mut found;
        match name {
            _ if opener == "<<<" => {
                found = call("A CUDA launch");
                found.groups(["grid", "block size"], [0, 1].map(|place| given.get(place).cloned()));
            }
            _ if is_dispatch(place) || (Some(place) == group_size && !is_dispatched) => {
                found = call("A WebGPU dispatch");
                let groups = bracket(place).filter(|_| is_dispatched);
                found.groups(["dispatchWorkgroups call", "@workgroup_size"], [groups, group_size.and_then(bracket)]);
            }
            "clEnqueueNDRangeKernel" => {
                found = call(name);
                let dim =
                    found.sizes("work_dim", given.get(2)).and_then(|(written, dim)| Some((written, *dim.first()?)));
                if let Some((written, dim)) = &dim {
                    found.reading.note("work_dim", written, dim.to_string());
                    found.reading.set(Key::Dim, dim.to_string());
                }
                found.items(
                    dim.map(|(_, dim)| dim as usize).filter(|&dim| dim > 0),
                    [3, 4, 5].map(|place| given.get(place)),
                );
            }
            "enqueueNDRangeKernel" => {
                found = call(name);
                found.items(None, [1, 2, 3].map(|place| given.get(place)));
            }
            "EnqueueArgs" => {
                found = call(name);
                let sizes = &given[usize::from(takes_queue)..];
                found.items(None, if sizes.len() > 2 { [0, 1, 2] } else { [9, 0, 1] }.map(|place| sizes.get(place)));
            }
            _ => {
                let is_explicit = name == "enqueue_nd_range_kernel";
                let is_other = ["cl", "enqueue", "to_device", "zeros", "empty", "rand", "arange", "Array"]
                    .iter()
                    .any(|start| name.starts_with(start));
                let is_definition = program.token(place.wrapping_sub(1)) == "def";
                let sizes =
                    given.get(1 + usize::from(is_explicit)..).filter(|sizes| takes_queue && sizes.len() >= 2)?;
                // Any function may take a queue first. A kernel's next arguments are tuples, or None.
                let looks_right = sizes[..2]
                    .iter()
                    .any(|span| ["(", "None"].contains(&program.token(span.start)) || program.sizes(span).is_ok());
                if !is_explicit && (is_other || is_definition || !looks_right) {
                    return None;
                }
                found = call("A PyOpenCL launch");
                let offset = keyword("offset").or(sizes.get(2).filter(|_| is_explicit).cloned());
                if keyword("g_times_l").is_some_and(|span| program.written(&span) == "True") {
                    found.groups(["number of groups", "local size"], [0, 1].map(|place| sizes.get(place).cloned()));
                    if let Some((written, sizes)) = offset.and_then(|span| found.sizes("offset", Some(&span))) {
                        found.reading.set_sizes(Key::Offset, &written, &sizes);
                    }
                } else {
                    found.items(None, [offset.as_ref(), sizes.first(), sizes.get(1)]);
                }
            }
        }
        Some(found.reading)
    };
    places().filter_map(read).take(MAX_READINGS).collect()
}
