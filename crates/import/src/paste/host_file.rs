//! The host code within a source: the launches that it makes, and the kernels that it keeps in strings.

use std::collections::BTreeMap;

use ndrange_compiler::as_plain;
use ndrange_compiler::lexer::Token;
use ndrange_experiment::{Language, kernel_heads, may_have_host_code};

use super::host_code::{self, HostLaunch, HostLaunches};
use super::kernels::{self, Embedded};
use super::text::placeholder_options;

#[derive(Default)]
pub struct HostFile {
    /// The kernels alone, each on its own lines. `None` if the compiler can take the text as it is.
    pub kernel_text: Option<String>,
    /// The values that the host code has for a shader's placeholders, as build options.
    pub options: String,
    /// The first launch of each call, in the order of the text.
    pub launches: Vec<HostLaunch>,
    /// Every launch as the program makes them. It is empty if that is not known.
    pub launches_in_order: Vec<HostLaunch>,
}

impl HostFile {
    pub fn read(source: &str) -> Self {
        if !may_have_host_code(source) {
            return Self::default();
        }
        let code = as_plain(source).replace("\r\n", "\n").replace('\r', "\n");
        let language = host_code::language_of(&code);
        let tokens = host_code::tokens(&code, language);
        let HostLaunches { by_call, in_order } = host_code::launches(&tokens, language, &BTreeMap::new());
        let kernel_text = kernels_in_place(&code, &tokens, !by_call.is_empty());
        let is_bare_shader = kernel_text.is_none() && Language::of_source(&code) == Language::Wgsl;
        if is_bare_shader {
            return Self::default();
        }
        let options = kernel_text.as_ref().and_then(|text| placeholder_options(text, &tokens));
        Self { kernel_text, options: options.unwrap_or_default(), launches: by_call, launches_in_order: in_order }
    }
}

fn kernels_in_place(code: &str, tokens: &[Token], has_launch: bool) -> Option<String> {
    let pieces = match kernels::declared_language(tokens) {
        // CUDA's compiler passes over host code by itself.
        Some(Language::Cuda) => return None,
        Some(_) if has_launch => kernels::beside_host_code(code, tokens),
        Some(_) => return None,
        None => with_distinct_kernels(kernels::in_strings(tokens)),
    };
    let mut text = String::new();
    let mut line = 1;
    for piece in &pieces {
        let breaks = piece.line.saturating_sub(line).max(u32::from(!text.is_empty() && !text.ends_with('\n')));
        text += &"\n".repeat(breaks as usize);
        text += &piece.text;
        line += breaks + piece.text.matches('\n').count() as u32;
    }
    (!pieces.is_empty()).then_some(text)
}

/// Strings can be compiled as one source unless they are shaders, or have kernels of one name.
fn with_distinct_kernels(mut sources: Vec<Embedded>) -> Vec<Embedded> {
    let mut names = Vec::new();
    sources.retain(|source| {
        let heads = Vec::from_iter(kernel_heads(&source.text).into_iter().map(|head| head.name));
        let is_first = names.is_empty();
        let is_distinct =
            is_first || !(kernels::defines_shader(&source.text) || heads.iter().any(|name| names.contains(name)));
        if is_distinct {
            names.extend(heads);
        }
        is_distinct
    });
    sources
}
