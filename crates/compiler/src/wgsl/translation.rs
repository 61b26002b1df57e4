//! Puts the parts of a shader together.

use ndrange_gpu_work::{Binding, GpuProgram, Piece};
use ndrange_launch::{Enqueue, Part, per_axis, volume};
use ndrange_source::Line;
use ndrange_text::joined;
use ndrange_values::{Argument, Bytes};

use super::access::pair;
use super::code::Code;
use super::known::Known;
use super::library::Library;
use super::report::Reader;
use super::setting::{Result, Setting};
use super::syntax::recast;
use super::writer::{Facts, Lines, Scope, Writer};
use super::{budget, names, pointers, storage, structure, tidy, uniformity};
use crate::ir::Program;
use crate::types::{Scalar, Space};

pub struct Translation {
    pub program: GpuProgram,
    /// For each line of a piece's WGSL, its line in the source, or 0.
    pub source_lines: Vec<Line>,
    pub reader: Reader,
    /// Its statements and accesses, with every call written out as a driver will.
    pub size: u64,
}

pub fn translate(program: &Program, setting: &Setting) -> Result<Translation> {
    let known = Known::new(program, setting);
    // The WGSL follows the source, unless a guard around a barrier keeps it off the GPU.
    attempt(program, setting, &known, false)
        .or_else(|obstacle| attempt(program, setting, &known, true).map_err(|_| obstacle))
}

/// The lines of a barrier for which browsers refuse a shader, and of the branch that is the cause. naga does not look.
pub fn non_uniform_barrier(program: &Program, setting: &Setting) -> Option<[Line; 2]> {
    let routines = structure::routines(program, setting, &Known::new(program, setting), false).ok()?;
    // The analysis writes every call out, so it needs the budget's limit on size.
    budget::Budget::new(&routines).ok()?.routines.last().filter(|cost| cost.has_barrier)?;
    uniformity::barrier_under_own_id(&routines, &pointers::Pointers::new(program, &routines, setting).ok()?)
}

fn attempt(program: &Program, setting: &Setting, known: &Known, drops_guards: bool) -> Result<Translation> {
    let kernel = &program.functions[setting.kernel];
    let mut routines = structure::routines(program, setting, known, drops_guards)?;
    routines.iter_mut().for_each(|routine| tidy::tidy(program, &mut routine.body));
    let budget = budget::Budget::new(&routines)?;
    let mut pointers = pointers::Pointers::new(program, &routines, setting)?;
    // A struct argument that is only read is the same for every work-item.
    for parameter in &kernel.parameters {
        let unchanged =
            pointers.objects.get_mut(parameter).filter(|usage| usage.space == Space::Private && !usage.written);
        if let Some(usage) = unchanged {
            usage.space = Space::Constant;
        }
    }
    let mut names = names::Names::default();
    let routine_names: Vec<_> = routines.iter().map(|own| names.fresh(&program.functions[own.function].name)).collect();
    let uniformity = uniformity::check(&routines, &pointers, &budget)?;
    let votes = budget.loops.values().any(|cost| cost.has_barrier) || !uniformity.agreed_lines.is_empty();
    let storage = storage::Storage::new(program, &pointers, setting, votes, &mut names)?;
    let facts = Facts {
        program,
        routines,
        pointers,
        storage,
        budget,
        uniformity,
        largest_group: setting.range.group,
        is_guarded: setting.is_guarded,
        library: Library::default(),
    };

    let mut writer = Writer {
        facts: &facts,
        names,
        scope: Scope::default(),
        signatures: Vec::new(),
        lines: Lines::new(),
        line: Line::PRELUDE,
        depth: 0,
        helpers: Default::default(),
        sites: Vec::new(),
        obstacle: None,
    };
    routine_names.into_iter().enumerate().for_each(|(number, name)| writer.routine(number, name));
    writer.entry_point(setting);
    let Writer { mut lines, helpers, sites, obstacle, .. } = writer;
    obstacle.map_or(Ok(()), Err)?;

    lines.extend(facts.storage.declarations());
    let append = |lines: &mut Lines, text: &str| {
        lines.extend(format!("\n{text}").lines().map(|line| (Line::PRELUDE, line.into())))
    };
    helpers.values().for_each(|helper| append(&mut lines, helper));
    facts.library.declarations().into_iter().for_each(|declaration| append(&mut lines, declaration));

    let locations = kernel.parameters.iter().map(|&parameter| facts.storage.location(parameter)).collect();
    let reader = Reader { sites, locations };
    let report = Binding { bytes: Bytes::zeros(reader.report_bytes()), writable: true };
    let has_loops = !facts.budget.loops.is_empty() || facts.budget.routines.iter().any(|cost| cost.steps > 1000);
    let size = facts.budget.routines.last().map_or(0, |cost| cost.size + cost.accesses);
    let code = joined(lines.iter().map(|(_, code)| code), "\n");
    let program = GpuProgram {
        pieces: setting.range.parts.iter().flat_map(|part| pieces(part, setting, &code)).collect(),
        bindings: [report].into_iter().chain(facts.storage.into_bindings()).collect(),
        may_be_slow: has_loops,
    };
    Ok(Translation { program, source_lines: lines.into_iter().map(|(line, _)| line).collect(), reader, size })
}

impl Writer<'_> {
    /// Follows the kernel's own function.
    fn entry_point(&mut self, setting: &Setting) {
        let program = self.facts.program;
        let mut list = Vec::new();
        for (place, (&parameter, argument)) in
            program.functions[setting.kernel].parameters.iter().zip(setting.arguments).enumerate()
        {
            let variable = &program.variables[parameter];
            match argument {
                _ if !self.facts.routines[self.scope.routine].parameters.contains(&parameter)
                    || self.scope.fixed.contains(&parameter) => {}
                Argument::Value(_) if setting.round_values.contains(&place) => {
                    let slot = setting.round_values.iter().take_while(|&&own| own != place).count();
                    let word = format!("{}[{}]", self.library("of_this_round"), slot + 1);
                    let (scalar, _) = self.number(&variable.of.ty);
                    list.push(recast(Code::Primary(word), Scalar::UInt, scalar, 1));
                }
                Argument::Value(bytes) => {
                    let (scalar, lanes) = variable.of.ty.number().unwrap_or((Scalar::Int, 1));
                    list.push(
                        self.literal_of(&variable.of.ty, &Vec::from_iter(scalar.values_in(bytes).take(lanes.into()))),
                    );
                }
                _ if self.facts.pointers.of_variable(parameter).len() > 1 => {
                    list.push(pair(self.start_of(Some(parameter)), Code::Integer(0)));
                }
                _ => list.push(Code::Integer(0)),
            }
        }
        let kernel = &self.signatures[self.signatures.len() - 1];
        list.extend(kernel.takes_group.then(|| "group_id".into()));
        let call = format!("    {}({});", kernel.name, joined(list, ", "));
        self.emit("@compute @workgroup_size(LOCAL_SIZE.x, LOCAL_SIZE.y, LOCAL_SIZE.z)");
        self.emit("fn main(@builtin(workgroup_id) a_: vec3u, @builtin(local_invocation_id) b_: vec3u) {");
        let enter_group = self.library("enter_group");
        let groups_before = match setting.round_values {
            [] => self.library("groups_before").into(),
            _ => format!("{}[0]", self.library("of_this_round")),
        };
        self.emit(format!("    let group_id = {enter_group}({groups_before} + a_.x, b_);"));
        self.emit(call);
        self.emit("}");
        self.lines.push((Line::PRELUDE, String::new()));
    }
}

/// WebGPU has no short groups, so each shape of group in an enqueue gets a shader of its own.
fn pieces(part: &Part, setting: &Setting, code: &str) -> Vec<Piece> {
    let whole = Enqueue { global: part.size.map(u64::from), local: part.local.map(u64::from), offset: [0; 3] };
    let piece = |piece: Enqueue| {
        let [corner, local, groups] =
            [piece.offset, piece.local, piece.groups()].map(|sizes| sizes.map(|size| size as u32));
        let constants = [
            ("GLOBAL_SIZE", part.size),
            ("GLOBAL_OFFSET", part.offset),
            ("ENQUEUED_LOCAL_SIZE", part.local),
            ("NUM_GROUPS", part.groups()),
            ("LOCAL_SIZE", local),
            ("GROUPS", groups),
            ("FIRST_GROUP", per_axis(|axis| corner[axis] / part.local[axis])),
        ];
        let constants =
            constants.map(|(name, sizes)| format!("const {name} = vec3u({});\n", joined(sizes, ", "))).concat();
        let dim = setting.range.dim();
        let budget = setting.step_budget;
        let wgsl = format!("{code}\n\n{constants}const WORK_DIM = {dim}u;\nconst STEP_BUDGET = {budget}u;\n");
        Piece { wgsl, groups: volume(groups), group_items: volume(local) }
    };
    whole.uniform_pieces().map(piece).collect()
}
