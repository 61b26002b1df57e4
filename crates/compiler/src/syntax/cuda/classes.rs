//! What a CUDA struct may hold besides members, and the types that only C++ has.

use std::rc::Rc;

use crate::diagnostic::Result;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{BaseType, Class, CudaType, Declaration, Declarator, Declared, Name, Specifiers, TypeName};

impl Parser {
    /// Reads the next thing in a struct, unless it is a member.
    pub(in crate::syntax) fn class_part(&mut self, class: &mut Class, owner: &str) -> Result<bool> {
        if ["public", "private", "protected"].contains(&&*self.peek().text) && self.ahead(1).is(":") {
            self.at += 2;
            return Ok(true);
        }
        if self.take(";") {
            return Ok(true);
        }
        let is_function = self.scoped(|parser| {
            let template = parser.template()?;
            let outline = parser.outline();
            let Some(name_at) = outline.function else { return Ok(false) };
            let is_destructor = parser.tokens[name_at - 1].is("~");
            // `= default` and `= delete` leave a struct as C has it, and so does an empty destructor.
            let ends_with = |words: [&str; 2]| words.contains(&&*parser.tokens[outline.end - 2].text);
            if !outline.is_for_device || ends_with(["default", "delete"]) || (is_destructor && ends_with(["{"; 2])) {
                parser.at = outline.end;
            } else if is_destructor {
                return parser.peek().span.unsupported("NDRange Lab does not take destructors.");
            } else {
                class.functions.push(Rc::new(parser.callable(template, &outline, Some(owner))?));
            }
            Ok(true)
        })?;
        let is_static =
            !is_function && ["static", "constexpr", "typedef", "using", "enum"].contains(&&*self.peek().text);
        if is_static {
            class.statics.push(self.declaration()?);
        }
        Ok(is_function || is_static)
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
        self.expect_semicolon()
            .map(|()| Declaration { specifiers: Specifiers { is_typedef: true, ..specifiers }, declared })
    }

    /// The type that starts with `word`, which has been read, if only C++ has it.
    pub(in crate::syntax) fn cuda_type(&mut self, word: &Rc<str>) -> Result<Option<BaseType>> {
        let name = Name { text: self.resolved(word), span: self.span() };
        Ok(Some(BaseType::Cuda(match &**word {
            "auto" => CudaType::Auto,
            "decltype" => CudaType::Of(self.expect("(").and_then(|()| self.bracketed())?),
            "typename" => return self.nested(Self::type_within).map(Some),
            // Within a template, its bare name stands for the instance.
            _ if self.meaning(word) == Meaning::TypeTemplate && self.peek().is("<") => {
                CudaType::Instance(name, self.template_arguments()?)
            }
            _ => return Ok(None),
        })))
    }

    fn type_within(&mut self) -> Result<BaseType> {
        if !self.starts_type(0) {
            return self.name().map(BaseType::Typedef);
        }
        let owner: TypeName = self.abstract_type()?;
        self.expect("::")?;
        Ok(BaseType::Cuda(CudaType::Within(Box::new(owner), self.name()?)))
    }
}
