//! Preprocesses a whole source, after its library's prelude and its build options.

use std::rc::Rc;

use ndrange_source::{File, Headers};

use super::directives::Preprocessor;
use super::macros::Macros;
use super::options::definitions;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::lexer::{Kind, Token, tokens};
use crate::semantics::{Library, Semantics};

pub struct Preprocessed {
    pub tokens: Vec<Token>,
    /// Whether `0.5` is a double rather than a float.
    pub double_literals: bool,
    pub forbids_contraction: bool,
    /// The first of the source's own headers that is missing, and was passed over as one for host code.
    pub missing_header: Option<Rc<str>>,
    /// The errors after which the rest could still be read.
    pub errors: Vec<Diagnostic>,
}

/// What stands before every source that uses a library.
#[derive(Clone)]
struct Prelude {
    macros: Macros,
    declarations: Vec<Token>,
}

impl Prelude {
    fn read(text: &str) -> Result<Self> {
        let text = [include_str!("../prelude/limits.h"), text].concat();
        let mut preprocessor = Preprocessor::default();
        let declarations = preprocessor.run(tokens(&text, File::Prelude)?)?;
        Ok(Self { macros: preprocessor.macros.with_nothing_spent(), declarations })
    }
}

const CUDA_TEXT: &str = concat!(include_str!("../prelude/cuda_macros.h"), include_str!("../prelude/cuda_library.h"));

thread_local! {
    static OPENCL: Result<Prelude> = Prelude::read(include_str!("../prelude/opencl.h"));
    static CUDA: Result<Prelude> = Prelude::read(CUDA_TEXT);
}

pub fn preprocess(source: &str, headers: &Headers, options: &str, semantics: &Semantics) -> Result<Preprocessed> {
    let prelude = match semantics.library {
        Library::OpenCl => OPENCL.with(Clone::clone)?,
        Library::Cuda => CUDA.with(Clone::clone)?,
    };
    let mut preprocessor = Preprocessor::new(prelude.macros, headers, semantics);
    preprocessor.run(tokens(&definitions(options, semantics)?, File::Prelude)?)?;
    if semantics.has_host_code {
        // nvcc includes `assert.h` before the source.
        preprocessor.define_assert()?;
    }
    let mut output = prelude.declarations;
    output.extend(preprocessor.run(tokens(source, File::Main)?)?);
    let end = output.last().map_or(Span::START, |last| last.span);
    output.push(Token::new(Kind::End, "", end));
    Ok(Preprocessed {
        tokens: output,
        errors: preprocessor.errors,
        missing_header: preprocessor.missing_header,
        forbids_contraction: preprocessor.forbids_contraction,
        double_literals: !options.contains("cl-single-precision-constant"),
    })
}

/// Preprocesses code in any dialect of C, so nothing is predefined.
pub fn expand_macros(tokens: Vec<Token>) -> Result<Vec<Token>> {
    Preprocessor::default().run(tokens)
}
