//! What a CUDA struct may hold besides members, and the types that only C++ has.

use std::rc::Rc;

use crate::diagnostic::Result;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{BaseType, Class, CudaType, Declaration, Declarator, Declared, Name, Specifiers};

impl Parser {
    /// Reads the next thing in a struct and gives `true`, unless it is a data member.
    pub(in crate::syntax) fn class_part(&mut self, class: &mut Class, owner: &str) -> Result<bool> {
        if self.peek().is_one_of(&["public", "private", "protected"]) && self.ahead(1).is(":") {
            self.position += 2;
            return Ok(true);
        }
        if self.take(";") || self.scoped(|parser| parser.method(class, owner))? {
            return Ok(true);
        }
        // An enum with a name after it declares a member too.
        let is_only_enum = self.peek().is("enum") && self.tokens[self.outline().end.saturating_sub(2)].is("}");
        if is_only_enum || self.peek().is_one_of(&["static", "constexpr", "typedef", "using"]) {
            class.statics.push(self.declaration()?);
            return Ok(true);
        }
        Ok(false)
    }

    /// Reads a method or a constructor and gives `true`, if one comes next.
    fn method(&mut self, class: &mut Class, owner: &str) -> Result<bool> {
        let template = self.template()?;
        let outline = self.outline();
        let Some(name_at) = outline.function else { return Ok(false) };
        let is_destructor = self.tokens[name_at - 1].is("~");
        // `= default` and `= delete` leave a struct as C has it, and so does an empty destructor.
        let last_but_one = &self.tokens[outline.end - 2];
        let does_nothing = last_but_one.is_one_of(&["default", "delete"]) || (is_destructor && last_but_one.is("{"));
        if !is_destructor && owner.rsplit("::").next() == Some(&self.tokens[name_at].text) {
            let takes_nothing = self.tokens[name_at..].get(2).is_some_and(|next| next.is_one_of(&[")", "void"]));
            class.has_defaulted_constructor |= takes_nothing && last_but_one.is("default");
            class.has_host_constructor |= !outline.is_for_device && !does_nothing;
        }
        if !outline.is_for_device || does_nothing {
            self.position = outline.end;
        } else if is_destructor {
            return self.peek().span.unsupported("NDRange Lab does not take destructors.");
        } else {
            class.functions.push(Rc::new(self.callable(template, &outline, Some(owner))?));
        }
        Ok(true)
    }

    /// `using Real = float;`, after its first word.
    pub(in crate::syntax) fn alias(&mut self) -> Result<Declaration> {
        let name = self.name()?;
        self.expect("=")?;
        let specifiers = self.specifiers()?;
        let declarator = self.declarator()?;
        let text = self.qualified(name.text);
        self.declare(&text, Meaning::OtherType);
        let declared = vec![(Declarator { name: Some(text), span: name.span, ..declarator }, Declared::Object(None))];
        self.expect_semicolon()?;
        Ok(Declaration { specifiers: Specifiers { is_typedef: true, ..specifiers }, declared })
    }

    /// The type that starts with `word`, which has been read, if only C++ has it.
    pub(in crate::syntax) fn cuda_type(&mut self, word: &Rc<str>) -> Result<Option<BaseType>> {
        let name = Name { text: self.resolved(word), span: self.span() };
        Ok(Some(BaseType::Cuda(match &**word {
            "auto" => CudaType::Auto,
            "decltype" => {
                self.expect("(")?;
                CudaType::Of(self.bracketed()?)
            }
            "typename" => return self.nested(Self::type_within).map(Some),
            // Within a template, its bare name stands for the instance.
            _ if self.meaning(word) == Meaning::TypeTemplate && self.peek().is("<") => {
                CudaType::Instance(name, self.template_arguments()?)
            }
            _ => return Ok(None),
        })))
    }

    /// Reads on from `typename`.
    fn type_within(&mut self) -> Result<BaseType> {
        if !self.starts_type(0) {
            return self.name().map(BaseType::Typedef);
        }
        let owner = self.abstract_type()?;
        self.expect("::")?;
        Ok(BaseType::Cuda(CudaType::Within(Box::new(owner), self.name()?)))
    }
}
