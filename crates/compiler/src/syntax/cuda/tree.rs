//! The top of a CUDA file's syntax tree.

use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::tree::{Callable, Declaration, Name, Template, TemplateArgument, TypeName};

/// Every name in it has its namespaces before it, so these need no place in the tree.
pub struct CudaUnit {
    pub items: Vec<Item>,
    /// The launches of templates in the host code, after the one that the visitor asked for.
    pub launches: Vec<Launch>,
    /// Where the host's `main` stands.
    pub main: Option<Span>,
    pub errors: Vec<Diagnostic>,
}

pub enum Item {
    Declaration(Declaration),
    Function(Rc<Callable>),
    Template(Rc<TypeTemplate>),
    /// Host code, or something that could not be read. Its error counts only if device code uses one of its names.
    PassedOver {
        names: Vec<Rc<str>>,
        error: Diagnostic,
        is_kernel: bool,
    },
}

/// A kernel's name with its template arguments, as in `sum<float, 256>`.
pub struct Launch {
    pub kernel: Name,
    pub arguments: Vec<TemplateArgument>,
    /// The constants and typedefs of the host function that it stands in.
    pub context: Rc<[Declaration]>,
    /// Whether the visitor typed it, rather than the host code holding it.
    pub is_asked_for: bool,
}

/// The template of a struct or of an alias.
pub struct TypeTemplate {
    pub name: Name,
    pub template: Template,
    pub ty: TypeName,
}

/// The name under which a template's specialisation is passed over. The general template must not take its place.
pub fn unread_specialisation(template: &str) -> String {
    format!("specialised {template}")
}

/// The names under which a struct keeps its constructors, and its conversions to other types.
pub const CONSTRUCTOR: &str = "a constructor";
pub const CONVERSION: &str = "a conversion";
