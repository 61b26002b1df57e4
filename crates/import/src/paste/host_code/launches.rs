//! Knows the calls that launch a kernel.

use std::collections::{BTreeMap, BTreeSet};

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::{Key, Language};
use ndrange_protocol::Pasted;
use ndrange_text::joined;
use ndrange_values::Scalar;

use super::launch_builder::{Argument, LaunchBuilder};
use super::lexer::{HostLanguage, tokens};
use super::macros::ASSUMED;
use super::parser::Parser;
use super::scopes::Answers;
use super::syntax::{Expression, Name};
use super::value::{Content, Value};
use crate::paste::common::{MAX_PASTED, launch};

/// PyOpenCL's own functions that take a queue first, by the start of their names.
const NOT_KERNELS: [&str; 10] =
    ["enqueue", "to_device", "zeros", "empty", "rand", "arange", "Array", "call", "fill_", "uniform"];

pub struct Call<'a> {
    /// Among the tokens.
    pub place: usize,
    /// The name before the dot, if there is one.
    pub owner: &'a str,
    pub name: &'a str,
    pub arguments: &'a [Argument],
    pub keywords: &'a [(Name, Argument)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Listening {
    ToAllCalls,
    /// To those that have made no launch yet.
    ToNewCalls,
    Not,
}

pub struct Launches<'a> {
    tokens: &'a [Token],
    answers: Answers<'a>,
    pub listening: Listening,
    /// By place, the first launch that each call made.
    found: BTreeMap<usize, Pasted>,
    /// WebGPU keeps a launch's two halves apart.
    dispatches: BTreeMap<usize, Vec<Argument>>,
    group_sizes: BTreeMap<usize, Vec<Vec<Argument>>>,
    python_globals: BTreeSet<Name>,
}

pub fn spelling(tokens: &[Token]) -> String {
    let tokens = &tokens[..tokens.len().min(40)];
    let is_mark = |place: usize| tokens.get(place).is_some_and(|token| token.text.starts_with(ASSUMED));
    let shown = tokens.iter().enumerate().filter(|&(place, _)| !is_mark(place) && !is_mark(place + 1));
    let words = shown.map(|(_, token)| {
        let gap = if token.follows_space { " " } else { "" };
        let quote = if token.kind == Kind::Text { "\"" } else { "" };
        format!("{gap}{:.40}{quote}", token.text)
    });
    words.collect::<String>().trim().into()
}

impl Call<'_> {
    fn keyword(&self, name: &str) -> Option<&Argument> {
        self.keywords.iter().find(|(own, _)| own.ends_with(name)).map(|(_, argument)| argument)
    }

    fn takes_queue(&self) -> bool {
        let is_queue = |first: &Argument| {
            first.value.is_unknown() && (first.written == "q" || first.written.to_lowercase().ends_with("queue"))
        };
        self.arguments.first().is_some_and(|first| first.value.content == Content::Queue || is_queue(first))
    }

    /// Any function may take a queue first, but a kernel's next two arguments are tuples, or one of them is.
    fn is_pyopencl_kernel(&self) -> bool {
        let [_, global, local, ..] = self.arguments else { return false };
        let is_sizes = |argument: &Argument| {
            matches!(argument.value.content, Content::List(_) | Content::Null) || argument.written.ends_with("shape")
        };
        let is_library =
            ["cl", "pyopencl"].contains(&self.owner) || NOT_KERNELS.iter().any(|start| self.name.starts_with(start));
        let may_be_sizes = |argument: &Argument| is_sizes(argument) || argument.value.is_unknown();
        self.takes_queue()
            && !is_library
            && [global, local].into_iter().any(is_sizes)
            && [global, local].into_iter().all(may_be_sizes)
    }
}

impl<'a> Launches<'a> {
    pub fn new(tokens: &'a [Token], answers: Answers<'a>) -> Self {
        let lines = tokens.chunk_by(|_, next| !next.starts_line).filter(|line| line[0].is("global"));
        let python_globals = lines.flatten().map(|token| token.text.clone()).collect();
        let (found, dispatches, group_sizes) = Default::default();
        Self { tokens, answers, listening: Listening::ToAllCalls, found, dispatches, group_sizes, python_globals }
    }

    pub fn is_declared_global(&self, name: &str) -> bool {
        self.python_globals.contains(name)
    }

    /// The arguments of each `@workgroup_size` within a shader's text, with its `${…}` taken as the host's code.
    pub fn group_sizes_in(&self, shader: &str) -> Vec<(Vec<Token>, Vec<Expression>)> {
        let sizes = |rest: &str| {
            let own = tokens(
                &rest.lines().next()?.replace("${", "(").replace('{', "(").replace('}', ")"),
                self.answers.language,
            );
            let sizes = Parser::new(&own, self.answers.language).list();
            Some((own, sizes))
        };
        shader.split("@workgroup_size").skip(1).take(MAX_PASTED).filter_map(sizes).collect()
    }

    pub fn add_group_size(&mut self, place: usize, sizes: Vec<Argument>) {
        let known = self.group_sizes.entry(place).or_default();
        let is_new =
            |other: &Vec<Argument>| !other.iter().map(|size| &size.written).eq(sizes.iter().map(|size| &size.written));
        if self.listening != Listening::Not && known.iter().all(is_new) {
            known.push(sizes);
        }
    }

    fn builder(&self, form: &str, place: usize) -> LaunchBuilder<'a> {
        LaunchBuilder {
            answers: self.answers,
            pasted: launch(format!("{form} on line {}", self.tokens[place].span.line.number)),
        }
    }

    /// Says whether the call is a launch.
    pub fn note(&mut self, call: &Call) -> bool {
        match call.name {
            _ if self.tokens.len() <= call.place => return false,
            "workgroup_size" => self.add_group_size(call.place, call.arguments.into()),
            "dispatchWorkgroups" | "dispatch_workgroups" if self.listening != Listening::Not => {
                self.dispatches.entry(call.place).or_insert_with(|| call.arguments.into());
            }
            _ => match (self.read(call), self.found.get_mut(&call.place)) {
                (None, _) => return false,
                (Some(pasted), None) if self.listening != Listening::Not => drop(self.found.insert(call.place, pasted)),
                (Some(pasted), Some(first)) if self.listening == Listening::ToAllCalls && pasted.keys != first.keys => {
                    first.runs_again = true;
                }
                _ => {}
            },
        }
        true
    }

    fn read(&self, call: &Call) -> Option<Pasted> {
        let arguments = call.arguments;
        let is_python = self.answers.language == HostLanguage::Python;
        let from = |first: usize| [0, 1, 2].map(|place| arguments.get(first + place));
        let mut builder;
        match call.name {
            "<<<" => {
                builder = self.builder("A CUDA launch", call.place);
                builder.groups(["grid", "block size"], [arguments.first(), arguments.get(1)]);
                builder.judge_as(Language::Cuda);
                if !is_python {
                    builder.shared_bytes(arguments.get(2));
                }
                if let Some(kernel) = launched_kernel(&self.tokens[..call.place]).filter(|_| !is_python) {
                    builder.pasted.set(Key::Kernel, kernel);
                }
            }
            _ if is_python && call.keyword("block").and(call.keyword("grid")).is_some() => {
                builder = self.builder("A PyCUDA launch", call.place);
                builder.groups(["grid", "block size"], [call.keyword("grid"), call.keyword("block")]);
            }
            "clEnqueueTask" | "enqueueTask" => {
                let one = Argument { written: "a task".into(), value: Value::whole(Scalar::Int, 1) };
                builder = self.builder(call.name, call.place);
                builder.ranges([None, Some(&one), Some(&one)]);
                builder.kernel(arguments.get(usize::from(call.name == "clEnqueueTask")));
            }
            "clEnqueueNDRangeKernel" if arguments.len() >= 5 => {
                builder = self.builder(call.name, call.place);
                builder.items(arguments.get(2), from(3));
                builder.kernel(arguments.get(1));
            }
            // JavaScript's bindings take work_dim, as C does, with or without a queue before the kernel.
            "enqueueNDRangeKernel"
                if arguments.iter().any(|argument| argument.written.starts_with('[') || argument.written == "null") =>
            {
                let dim = arguments.iter().take(3).position(|argument| argument.value.number().is_some())?;
                builder = self.builder(call.name, call.place);
                builder.items(arguments.get(dim), from(dim + 1));
            }
            "enqueueNDRangeKernel" if arguments.len() >= 3 => {
                builder = self.builder(call.name, call.place);
                builder.ranges(from(1));
                builder.kernel(arguments.first());
            }
            "EnqueueArgs" => {
                // A queue and an event may come before the one to three ranges.
                let is_range = |argument: &Argument| !argument.value.is_unknown() || argument.written.contains("Range");
                let named_otherwise = |argument: &Argument| {
                    !is_range(argument)
                        && ["queue", "event"].iter().any(|word| argument.written.to_lowercase().contains(word))
                };
                let first = usize::from(arguments.len() > 1 && !is_range(&arguments[0]));
                let first = first.max(arguments.iter().take_while(|argument| named_otherwise(argument)).count());
                builder = self.builder(call.name, call.place);
                builder.ranges(if arguments.len() > first + 2 {
                    from(first)
                } else {
                    [None, arguments.get(first), arguments.get(first + 1)]
                });
            }
            name if is_python && (name == "enqueue_nd_range_kernel" || call.is_pyopencl_kernel()) => {
                let is_explicit = name == "enqueue_nd_range_kernel";
                let [global, local, offset] = from(1 + usize::from(is_explicit));
                let global = global.or(call.keyword("global_work_size"));
                let local = local.or(call.keyword("local_work_size"));
                let offset = call.keyword("offset").or(offset.filter(|_| is_explicit));
                builder = self.builder("A PyOpenCL launch", call.place);
                builder.pyopencl([offset, global, local], call.keyword("g_times_l"));
                builder.pasted.set(Key::Kernel, name);
            }
            _ => return None,
        }
        Some(builder.pasted)
    }

    pub fn into_pasted(mut self) -> Vec<Pasted> {
        let sizes = Vec::from_iter(
            self.group_sizes
                .iter()
                .flat_map(|(place, all)| all.iter().map(move |sizes| (*place, together(sizes, self.answers)))),
        );
        let last_size = sizes.last().map_or(0, |(place, _)| *place);
        let alternate = self.dispatches.keys().any(|&place| place < last_size);
        for (number, (&place, groups)) in self.dispatches.iter().enumerate() {
            let own = if alternate { sizes.iter().rfind(|(own, _)| *own < place) } else { sizes.get(number) };
            let mut local = own.or(sizes.first()).map(|(_, size)| size.clone());
            // Which shader a dispatch runs is not followed, so it goes by their order.
            if let Some(local) =
                local.as_mut().filter(|local| sizes.iter().any(|(_, other)| other.value != local.value) && !alternate)
            {
                local.value =
                    self.answers.assumed(&format!("@workgroup_size of dispatch {}", number + 1), local.value.clone());
            }
            let mut builder = self.builder("A WebGPU dispatch", place);
            builder.groups(
                ["dispatchWorkgroups call", "@workgroup_size"],
                [Some(&together(groups, self.answers)), local.as_ref()],
            );
            builder.judge_as(Language::Wgsl);
            self.found.insert(place, builder.pasted);
        }
        for (place, local) in sizes.iter().filter(|_| self.dispatches.is_empty()) {
            let mut builder = self.builder("A WebGPU dispatch", *place);
            builder.groups(["dispatchWorkgroups call", "@workgroup_size"], [None, Some(local)]);
            self.found.insert(*place, builder.pasted);
        }
        self.found.into_values().take(MAX_PASTED).collect()
    }

    pub fn has_read(&self, place: usize) -> bool {
        self.found.contains_key(&place) || self.dispatches.contains_key(&place)
    }
}

/// The name that ends `before`. It keeps its template arguments if they need none of the host's names.
fn launched_kernel(before: &[Token]) -> Option<String> {
    let mut depth = 0;
    let is_name = |token: &Token| {
        depth += token.text.matches('>').count() as i32 - token.text.matches('<').count() as i32;
        depth <= 0 && token.kind == Kind::Name
    };
    let from_the_end = before.iter().rev().take(100).position(is_name)?;
    let (name, arguments) = before[before.len() - 1 - from_the_end..].split_first()?;
    let is_plain = |token: &Token| {
        token.kind != Kind::Name
            || ["true", "false", "unsigned"].contains(&&*token.text)
            || token.text.parse::<Scalar>().is_ok()
    };
    Some(format!("{}{}", name.text, if arguments.iter().all(is_plain) { spelling(arguments) } else { String::new() }))
}

/// One argument for each axis, as one list.
fn together(axes: &[Argument], answers: Answers) -> Argument {
    let values = axes.iter().flat_map(|axis| answers.named(&axis.written, axis.value.clone()).parts());
    Argument {
        written: format!("({})", joined(axes.iter().map(|axis| &axis.written), ", ")),
        value: Value::list(values.collect()),
    }
}
