//! Finds the readings in a pasted text. One text can give a kernel, a launch and a device together.

use std::collections::BTreeMap;

use ndrange_compiler::as_plain;
use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::{Key, Language};
use ndrange_launch::read_sizes;
use ndrange_protocol::Pasted;
use ndrange_saved::SavedFile;
use ndrange_text::{counted, joined, without_fences};

use super::common::{MAX_PASTED, launch};
use super::host_code::{self, HostLanguage};
use super::{clinfo, kernels, logs};

const MAX_BYTES: usize = 1 << 20;

pub fn read(text: &str) -> Result<Vec<Pasted>, &'static str> {
    read_with(text, &BTreeMap::new())
}

/// `answers` are values for the names that an earlier reading listed as unknown or assumed.
pub fn read_with(text: &str, answers: &BTreeMap<String, String>) -> Result<Vec<Pasted>, &'static str> {
    if text.len() > MAX_BYTES {
        return Err("This is longer than NDRange Lab's limit of 1 MiB. Paste only the part around the launch.");
    }
    if let Some(Ok(SavedFile::Experiment(experiment))) = SavedFile::read(text) {
        return Ok(vec![Pasted {
            keys: experiment.pairs().into_iter().collect(),
            ..Pasted::new("A saved experiment")
        }]);
    }
    let plain = without_fences(&as_plain(text).replace("\r\n", "\n").replace('\r', "\n"));
    let (devices, code) = clinfo::devices(&plain);
    let language = HostLanguage::of(&code);
    let tokens = host_code::tokens(&code, language);
    let mut found = host_code::launches(&tokens, language, answers);
    let logged = logs::launches(&code);
    if !logged.is_empty() && found.iter().all(|pasted| !pasted.unresolved.is_empty()) {
        found = logged;
    }

    let mut sources = kernels::in_strings(&tokens);
    if kernels::is_cuda(&tokens) && devices.is_empty() {
        sources = vec![code.clone()];
    } else if sources.is_empty()
        && kernels::is_shader(&code)
        && !tokens.iter().any(|token| token.text.starts_with("dispatch") && token.text.ends_with("orkgroups"))
    {
        // A shader by itself has its workgroup size, and leaves the rest of the launch to a guess.
        sources = vec![code.clone()];
        found = Vec::new();
    } else if sources.is_empty() && !found.is_empty() {
        sources.extend(kernels::beside_host_code(&code, &tokens));
    } else if sources.is_empty() && kernels::is_kernel_code(&code) {
        sources.push(if devices.is_empty() {
            code.clone()
        } else {
            kernels::beside_host_code(&code, &tokens).unwrap_or(code.clone())
        });
    }
    if found.is_empty() {
        for source in &sources {
            let mut pasted = if *source == code {
                Pasted::bare_kernel(Language::of_source(source))
            } else {
                Pasted::new("A kernel within this text")
            };
            add_source(&mut pasted, std::slice::from_ref(source));
            found.push(pasted);
        }
    } else {
        found.iter_mut().for_each(|pasted| add_source(pasted, &sources));
    }

    for pasted in &mut found {
        pasted.keys.retain(|(key, value)| {
            key != Key::SharedBytes.name() || value != "0" || code.contains("extern __shared__")
        });
        fill_holes(pasted, &tokens);
    }

    match &devices[..] {
        [only] if !found.is_empty() => found.iter_mut().for_each(|pasted| pasted.take_in(only)),
        _ => found.extend(devices),
    }
    if let Some(sizes) = read_sizes(&plain, None).ok().filter(|sizes| found.is_empty() && !sizes.axes.is_empty()) {
        found.push(launch("A global size"));
        found[0].set_sizes(Key::Global, plain.trim(), &sizes.axes);
    }
    found.truncate(MAX_PASTED);
    if found.is_empty() {
        return Err(
            "There is no launch or device here. NDRange Lab reads clEnqueueNDRangeKernel, PyOpenCL, CUDA and WebGPU \
             launches, log lines, the output of clinfo, and kernels.",
        );
    }
    Ok(found)
}

/// Takes the source that defines the reading's kernel, or else the first. A kernel's name is kept only with its source.
fn add_source(pasted: &mut Pasted, sources: &[String]) {
    let name = pasted.keys.extract_if(.., |(key, _)| key == Key::Kernel.name()).last().map(|(_, name)| name);
    let defines = |source: &&String| {
        let all = host_code::tokens(source, HostLanguage::C);
        let name = name.as_deref().and_then(|name| name.split('<').next());
        let is_cuda = kernels::is_cuda(&all);
        all.windows(2).any(|pair| {
            (pair[0].is("void") || (is_cuda && (pair[0].is(")") || pair[0].is("__global__"))))
                && Some(&*pair[1].text) == name
        })
    };
    let own = sources.iter().find(defines);
    if let Some(source) = own.or(sources.first()) {
        pasted.note(
            "source",
            name.as_deref().filter(|_| own.is_some()).unwrap_or_default(),
            counted(source.trim().lines().count() as u32, "line"),
        );
        [Key::SourceZ, Key::Args].into_iter().for_each(|key| pasted.set(key, ""));
        pasted.keys.retain(|(key, _)| key != Key::Language.name());
        pasted.set(Key::Source, source);

        pasted.set(Key::Kernel, name.filter(|_| own.is_some()).unwrap_or_default());
    }
}

/// A hole such as `${size}` gets its value from a line of the host's such as `const size = 64;`, if there is only one.
fn fill_holes(pasted: &mut Pasted, tokens: &[Token]) {
    let Some((_, source)) = pasted.keys.iter().find(|(key, _)| key == Key::Source.name()) else { return };
    let mut values = BTreeMap::<&str, Vec<&Token>>::new();
    for next in tokens.windows(5).filter(|next| next[0].is("const") && next[2].is("=")) {
        let is_number = next[3].kind == Kind::Number && (next[4].is(";") || next[4].starts_line);
        values.entry(&next[1].text).or_default().push(&next[if is_number { 3 } else { 2 }]);
    }
    let definition = |(name, values): (&str, Vec<&Token>)| match values[..] {
        [only] if only.kind == Kind::Number && source.contains(&format!("${{{name}}}")) => {
            Some(format!("-D {name}={}", only.text))
        }
        _ => None,
    };
    let options = joined(values.into_iter().take(1000).filter_map(definition), " ");
    if !options.is_empty() {
        pasted.set(Key::Options, options);
    }
}
