//! From source text to the IR.

use naga::back::pipeline_constants::process_overrides;
use naga::front::wgsl::parse_str;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use ndrange_compiler::interface::{Interface, Resource};
use ndrange_compiler::ir::Program;
use ndrange_compiler::{Diagnostic, MAX_SOURCE_BYTES, as_plain, validate};
use ndrange_source::Span;
use ndrange_text::quoted;

use crate::functions::lower;
use crate::holes::{Definitions, HostValue, asking_for, filled};
use crate::limits::{MAX_ERRORS, check_limits, too_long};
use crate::lines::Lines;
use crate::messages::{causes, parse_error, validation_error};
use crate::rules;

/// Each ends a line in WGSL, and with it a comment.
const LINE_ENDS: [char; 6] = ['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// `options` are definitions such as `-D size=64`, for holes and overrides. A failure has at least one error.
pub fn compile(source: &str, options: &str) -> Result<Program, Vec<Diagnostic>> {
    if source.len() + options.len() > MAX_SOURCE_BYTES {
        return Err(vec![too_long()]);
    }
    let definitions = Definitions::read(&as_plain(options)).map_err(|error| vec![error])?;
    let source = filled(&as_plain(&source.replace("\r\n", "\n").replace(LINE_ENDS, "\n")), &definitions)?;
    let lines = Lines::new(&source);
    let module = parsed(&lines).map_err(|error| vec![error])?;
    let overrides = override_values(&module, &definitions, &lines)?;
    let (mut program, resources) = lowered(&module, &overrides, &lines).map_err(|error| vec![error])?;
    program.interface = Some(Interface { source, overrides, resources });
    debug_assert_eq!(validate(&program), Ok(()));
    Ok(program)
}

/// Without its render entry points.
fn parsed(lines: &Lines) -> Result<Module, Diagnostic> {
    check_limits(lines)?;
    let tokens = rules::tokens(lines.text);
    rules::check_extensions(&tokens, lines)?;
    let mut module = parse_str(lines.text).map_err(|error| parse_error(&error, lines))?;
    rules::check_grammar(&tokens, lines)?;
    rules::check_behaviours(&mut module, lines)?;
    module.entry_points.retain(|entry| entry.stage == ShaderStage::Compute);
    Ok(module)
}

fn lowered(
    module: &Module,
    overrides: &[(String, f64)],
    lines: &Lines,
) -> Result<(Program, Vec<Resource>), Diagnostic> {
    let capabilities = Capabilities::default() | Capabilities::TEXTURE_EXTERNAL | Capabilities::SUBGROUP;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(module)
        .map_err(|error| validation_error(&error, module, lines))?;
    rules::check_variables(module, lines)?;
    rules::check_aliases(module, lines)?;
    rules::check_uniformity(module, lines)?;
    let (resolved, info) = process_overrides(module, &info, None, &overrides.iter().cloned().collect())
        .map_err(|error| Span::START.error(format!("The overrides cannot have these values. {}", causes(&error))))?;
    rules::check_constant_arguments(&resolved, lines)?;
    lower(module, &resolved, &info, lines)
}

/// Each by the key that WebGPU's `constants` has for it.
fn override_values(
    module: &Module,
    definitions: &Definitions,
    lines: &Lines,
) -> Result<Vec<(String, f64)>, Vec<Diagnostic>> {
    let mut values = Vec::new();
    let mut errors = Vec::new();
    for (handle, declared) in module.overrides.iter() {
        let Some(name) = &declared.name else { continue };
        let key = declared.id.map_or(name.clone(), |id| id.to_string());
        let span = lines.start_of(module.overrides.get_span(handle)).unwrap_or(Span::START);
        let Some(text) = definitions.get(name).or(definitions.get(&key)) else {
            if declared.init.is_none() {
                errors.push(asking_for(name, span, HostValue::Override));
            }
            continue;
        };
        let is_float = module.types[declared.ty].inner.scalar_kind() == Some(naga::ScalarKind::Float);
        match override_number(text) {
            Some(value) if is_float || value.fract() == 0.0 => values.push((key, value)),
            _ => errors.push(span.error(format!("The override {} cannot be {}.", quoted(name), quoted(text)))),
        }
    }
    errors.truncate(MAX_ERRORS);
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}

/// WebGPU gives every override as a double, even a bool.
fn override_number(text: &str) -> Option<f64> {
    match text {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => text.strip_suffix(['u', 'i', 'f']).unwrap_or(text).parse().ok(),
    }
}
