//! Runs the passes in order, and puts the parts of a shader together.

use ndrange_gpu_work::{Binding, GpuProgram, Piece};
use ndrange_launch::{Enqueue, Part, per_axis, volume};
use ndrange_source::Line;
use ndrange_text::joined;
use ndrange_values::Bytes;

use super::budget::Budget;
use super::intervals::Intervals;
use super::library::Library;
use super::names::Names;
use super::pointers::Pointers;
use super::report::Reader;
use super::setting::{Result, Setting};
use super::storage::Storage;
use super::structure::{self, DecidedBranches};
use super::tidy::tidy;
use super::uniformity;
use super::writer::{Analysis, Lines, Writer};
use crate::ir::Program;
use crate::types::Space;

/// A work-item that takes more steps than this may be slow, even if it has no loop.
const MAX_QUICK_STEPS: u64 = 1000;

pub struct Translation {
    pub program: GpuProgram,
    /// For each line of a piece's WGSL, its line in the source, or `Line::PRELUDE`.
    pub source_lines: Vec<Line>,
    pub reader: Reader,
    /// Its statements and accesses, with every call written out as a driver will.
    pub size: u64,
}

pub fn translate(program: &Program, setting: &Setting) -> Result<Translation> {
    let intervals = Intervals::new(program, setting);
    // The WGSL follows the source, unless a test around a barrier keeps it off the GPU.
    match attempt(program, setting, &intervals, DecidedBranches::Keep) {
        Ok(translation) => Ok(translation),
        Err(first_obstacle) => attempt(program, setting, &intervals, DecidedBranches::Drop).or(Err(first_obstacle)),
    }
}

fn attempt(
    program: &Program,
    setting: &Setting,
    intervals: &Intervals,
    decided_branches: DecidedBranches,
) -> Result<Translation> {
    let mut routines = structure::routines(program, setting, intervals, decided_branches)?;
    for routine in &mut routines {
        tidy(program, &mut routine.body);
    }
    let budget = Budget::new(&routines)?;
    let mut pointers = Pointers::new(program, &routines, setting)?;
    // A struct argument that is only read is the same for every work-item.
    for parameter in &program.functions[setting.kernel].parameters {
        if let Some(usage) = pointers.objects.get_mut(parameter)
            && usage.space == Space::Private
            && !usage.written
        {
            usage.space = Space::Constant;
        }
    }
    let uniformity = uniformity::check(&routines, &pointers, &budget)?;

    // Functions choose their names before objects do.
    let mut names = Names::default();
    let routine_names =
        Vec::from_iter(routines.iter().map(|routine| names.fresh(&program.functions[routine.function].name)));
    let group_votes = budget.loops.values().any(|cost| cost.has_barrier) || !uniformity.broadcast_lines.is_empty();
    let storage = Storage::new(program, &pointers, setting, group_votes, &mut names)?;
    let analysis = Analysis {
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
    write_shader(analysis, setting, names, routine_names)
}

fn write_shader(
    analysis: Analysis,
    setting: &Setting,
    names: Names,
    routine_names: Vec<String>,
) -> Result<Translation> {
    let mut writer = Writer::new(&analysis, names);
    for (index, name) in routine_names.into_iter().enumerate() {
        writer.routine(index, name);
    }
    writer.entry_point(setting);
    let Writer { mut lines, helpers, sites, obstacle, .. } = writer;
    if let Some(obstacle) = obstacle {
        return Err(obstacle);
    }

    let Analysis { program, storage, budget, library, .. } = analysis;
    lines.extend(storage.declarations());
    for helper in helpers.values() {
        append_paragraph(&mut lines, helper);
    }
    for declaration in library.declarations() {
        append_paragraph(&mut lines, declaration);
    }
    let code = joined(lines.iter().map(|(_, code)| code), "\n");

    let parameters = &program.functions[setting.kernel].parameters;
    let reader = Reader { sites, locations: parameters.iter().map(|&parameter| storage.location(parameter)).collect() };
    let mut bindings = vec![Binding { bytes: Bytes::zeros(reader.report_bytes()), writable: true }];
    bindings.extend(storage.into_bindings());
    let mut pieces = Vec::new();
    for part in &setting.range.parts {
        // WebGPU has no short groups, so each shape of group in an enqueue gets a shader of its own.
        let whole = Enqueue { global: part.size.map(u64::from), local: part.local.map(u64::from), offset: [0; 3] };
        pieces.extend(whole.uniform_pieces().map(|groups| piece(part, groups, setting, &code)));
    }
    let may_be_slow = !budget.loops.is_empty() || budget.routines.iter().any(|cost| cost.steps > MAX_QUICK_STEPS);
    Ok(Translation {
        program: GpuProgram { pieces, bindings, may_be_slow },
        source_lines: lines.into_iter().map(|(line, _)| line).collect(),
        reader,
        size: budget.kernel().statements + budget.kernel().accesses,
    })
}

fn append_paragraph(lines: &mut Lines, text: &str) {
    lines.push((Line::PRELUDE, String::new()));
    for line in text.lines() {
        lines.push((Line::PRELUDE, line.into()));
    }
}

/// The shader for those groups of `part` that have one shape. It is `code`, with the launch's sizes as constants.
fn piece(part: &Part, equal_groups: Enqueue, setting: &Setting, code: &str) -> Piece {
    let narrowed = |sizes: [u64; 3]| sizes.map(|size| size as u32);
    let first_item = narrowed(equal_groups.offset);
    let local_size = narrowed(equal_groups.local);
    let group_counts = narrowed(equal_groups.groups());
    let constants = [
        ("GLOBAL_SIZE", part.size),
        ("GLOBAL_OFFSET", part.offset),
        ("ENQUEUED_LOCAL_SIZE", part.local),
        ("NUM_GROUPS", part.groups()),
        ("LOCAL_SIZE", local_size),
        ("GROUPS", group_counts),
        ("FIRST_GROUP", per_axis(|axis| first_item[axis] / part.local[axis])),
    ];
    let mut wgsl = format!("{code}\n\n");
    for (name, sizes) in constants {
        wgsl += &format!("const {name} = vec3u({});\n", joined(sizes, ", "));
    }
    wgsl += &format!("const WORK_DIM = {}u;\n", setting.range.dim());
    wgsl += &format!("const STEP_BUDGET = {}u;\n", setting.step_budget);
    Piece { wgsl, groups: volume(group_counts), group_items: volume(local_size) }
}
