//! The expressions that only C++ has.

use std::rc::Rc;

use crate::diagnostic::Result;
use crate::lexer::Kind;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Call, CudaForm, Declarator, Form, Suffix, TypeName};

impl Parser {
    /// `None` if what comes next is as in C.
    pub(in crate::syntax) fn cuda_primary(&mut self) -> Result<Option<Form>> {
        let token = self.peek().clone();
        let form = match &*token.text {
            "static_cast" | "reinterpret_cast" | "const_cast" => return self.named_cast().map(Some),
            "static_assert" => {
                self.next();
                self.expect("(")?;
                let condition = self.list(Self::assignment)?.into_iter().next();
                CudaForm::Assertion(
                    token.span,
                    condition.ok_or_else(|| token.span.error("A condition is missing here."))?,
                )
            }
            "{" => CudaForm::Braced(self.nested(Self::initializer)?),
            "[" if self.ahead(1).is("]") || ["&", "="].contains(&&*self.ahead(1).text) => {
                return token.span.unsupported("NDRange Lab does not take lambdas. Write a __device__ function.");
            }
            _ if self.starts_type(0) => self.after_type()?,
            _ if token.kind != Kind::Name => return Ok(None),
            _ if self.ahead(1).is("(")
                || (self.ahead(1).is("<") && self.meaning(&token.text) == Meaning::FunctionTemplate) =>
            {
                self.next();
                CudaForm::Call(self.call(self.resolved(&token.text))?)
            }
            _ => {
                self.next();
                return Ok(Some(Form::Name(self.resolved(&token.text))));
            }
        };
        Ok(Some(Form::Cuda(form)))
    }

    fn named_cast(&mut self) -> Result<Form> {
        let word = self.next();
        let types = self
            .in_angles(|parser| Ok(TypeName { specifiers: parser.specifiers()?, declarator: parser.declarator()? }))?;
        let Ok([ty]) = <[TypeName; 1]>::try_from(types) else {
            return word.span.invalid(format!("{} takes one type.", word.text));
        };
        self.expect("(")?;
        Ok(Form::Cast(ty, self.bracketed()?))
    }

    fn after_type(&mut self) -> Result<CudaForm> {
        let start = self.at;
        let specifiers = self.nested(Self::specifiers)?;
        let declarator = Declarator {
            span: self.span(),
            name: None,
            derivations: Vec::new(),
            is_reference: false,
            attributes: Vec::new(),
        };
        let ty = TypeName { specifiers, declarator };
        if self.take("::") {
            let name = self.name()?.text;
            return Ok(if self.peek().is("(") {
                CudaForm::StaticCall(ty, self.call(name)?)
            } else {
                CudaForm::Static(ty, name)
            });
        }
        if !self.peek().is("(") && !self.peek().is("{") {
            self.at = start;
            return self.peek().span.invalid(format!("A value is missing {}.", self.before()));
        }
        Ok(CudaForm::Construction(ty, self.direct_initializer()?))
    }

    /// Reads on from a function's name.
    fn call(&mut self, name: Rc<str>) -> Result<Call> {
        let template_arguments = if self.peek().is("<") { self.template_arguments()? } else { Vec::new() };
        self.expect("(")?;
        Ok(Call { name, template_arguments, arguments: self.list(Self::assignment)? })
    }

    /// `None` unless a call of a method, or of an object, comes next.
    pub(in crate::syntax) fn method_suffix(&mut self) -> Result<Option<Suffix>> {
        if self.peek().is("(") {
            return Ok(Some(Suffix::Method { is_arrow: false, call: self.call("operator()".into())? }));
        }
        let is_arrow = self.peek().is("->");
        let skipped = usize::from(self.ahead(1).is("template"));
        let name = self.ahead(1 + skipped).text.clone();
        let after = self.ahead(2 + skipped);
        let is_called = after.is("(") || (after.is("<") && self.namespaces.method_templates.contains(&name));
        if !(is_called && (is_arrow || self.peek().is("."))) {
            return Ok(None);
        }
        self.at += 2 + skipped;
        Ok(Some(Suffix::Method { is_arrow, call: self.call(name)? }))
    }
}
