//! Runs the passes in order, and puts the parts of a shader together.

use ndrange_gpu_work::{Binding, Emulated, GpuProgram, Piece};
use ndrange_launch::{Enqueue, Part, per_axis, volume};
use ndrange_source::Line;
use ndrange_text::joined;
use ndrange_values::Bytes;

use super::budget::Budget;
use super::intervals::Intervals;
use super::legalise::passes::{Legalised, legalise};
use super::library::Library;
use super::names::Names;
use super::pointers::Pointers;
use super::report::{PrintedRecords, Reader};
use super::setting::{Barriers, Cause, Result, Setting};
use super::steps::{Step, flattened};
use super::storage::Storage;
use super::structure::{self, DecidedBranches};
use super::tidy::tidy;
use super::uniformity;
use super::writer::{Analysis, Lines, Writer};
use crate::ir::{Program, constant_bytes};
use crate::types::Space;

/// A work-item that takes more steps than this may be slow, even if it has no loop.
const MAX_QUICK_STEPS: u64 = 1000;

pub struct Translation {
    pub program: GpuProgram,
    /// For each line of a piece's WGSL, its line in the source, or `Line::PRELUDE`.
    pub source_lines: Vec<Line>,
    pub reader: Reader,
    /// About how many statements a driver must compile, once it has written out every call.
    pub size: u64,
    pub emulated: Vec<Emulated>,
}

pub fn translate(program: &Program, setting: &Setting) -> Result<Translation> {
    // The WGSL follows the source, unless a test around a barrier keeps it off the GPU.
    let as_written = legalise(program, setting, Barriers::AsWritten)?;
    let first_obstacle = match attempt(&as_written, setting, DecidedBranches::Keep) {
        Ok(translation) => return Ok(translation),
        Err(obstacle) => obstacle,
    };
    let last_obstacle = match attempt(&as_written, setting, DecidedBranches::Drop) {
        Ok(translation) => return Ok(translation),
        Err(obstacle) => obstacle,
    };
    // A browser refuses a shader of the visitor's own that needs this.
    if !matches!(last_obstacle.cause, Cause::NotUniform { .. }) || program.semantics().runs_untranslated {
        return Err(first_obstacle);
    }
    attempt(&legalise(program, setting, Barriers::ReachedByAll)?, setting, DecidedBranches::Drop)
}

fn attempt(legalised: &Legalised, setting: &Setting, decided_branches: DecidedBranches) -> Result<Translation> {
    let program = &*legalised.program;
    let setting = &Setting { range: &legalised.range, ..*setting };
    let intervals = Intervals::new(program, setting);
    let mut routines = structure::routines(program, setting, &intervals, decided_branches)?;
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
    let steps = routines.iter().flat_map(|routine| flattened(&routine.body));
    let has_group_values = steps.flat_map(Step::expressions).any(uniformity::is_group_value);
    let group_votes = budget.loops.values().any(|cost| cost.has_barrier)
        || !uniformity.broadcast_lines.is_empty()
        || has_group_values;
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
    write_shader(analysis, legalised, setting, names, routine_names)
}

fn write_shader(
    analysis: Analysis,
    legalised: &Legalised,
    setting: &Setting,
    names: Names,
    routine_names: Vec<String>,
) -> Result<Translation> {
    let mut writer = Writer::new(&analysis, names);
    for (index, name) in routine_names.into_iter().enumerate() {
        writer.routine(index, name);
    }
    writer.entry_point(setting);
    let Writer { mut lines, helpers, sites, obstacle, uses_subgroups, .. } = writer;
    if let Some(obstacle) = obstacle {
        return Err(obstacle);
    }

    let Analysis { program, storage, budget, library, .. } = analysis;
    if uses_subgroups {
        // CUDA lets a warp shuffle under a branch, and WGSL would refuse that.
        let directives = ["enable subgroups;", "diagnostic(off, subgroup_uniformity);", ""];
        lines.splice(..0, directives.map(|directive| (Line::PRELUDE, directive.into())));
    }
    lines.extend(storage.declarations());
    for helper in helpers.values() {
        append_paragraph(&mut lines, helper);
    }
    for declaration in library.declarations() {
        append_paragraph(&mut lines, declaration);
    }
    let code = joined(lines.iter().map(|(_, code)| code), "\n");

    let parameters = &program.functions[setting.kernel].parameters;
    let locations = parameters.iter().map(|&parameter| storage.location(parameter)).collect();
    let reader = Reader { sites, locations, printed: printed_records(legalised, &storage) };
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
        emulated: legalised.emulated.clone(),
        size: budget.kernel().size(),
    })
}

/// `None` if no `printf` is left in the shader.
fn printed_records(legalised: &Legalised, storage: &Storage) -> Option<PrintedRecords> {
    let printing = legalised.printing.clone()?;
    let location = storage.location(printing.buffer)?;
    let mut constants = Vec::new();
    for (object, bytes) in constant_bytes(&legalised.program, &legalised.program.constants) {
        constants.extend(storage.placements.get(&object).map(|placement| placement.address).zip(bytes));
    }
    Some(PrintedRecords { printing, location, constants })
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
