//! The grammar of types: specifiers, attributes, structs and enums, and declarators.

use std::rc::Rc;

use ndrange_text::quoted;

use super::images::ONLY_2D_IMAGES;
use super::keywords::{is_keyword, is_other_image, is_type_word, plain};
use super::parser::{Meaning, Parser};
use super::tree::{
    Attribute, BaseType, Class, CudaSpecifiers, Declarator, Derivation, Name, Qualifiers, Record, Specifiers, TypeName,
};
use crate::diagnostic::Result;
use crate::lexer::Kind;
use crate::semantics::Library;
use crate::types::{ImageType, Scalar, Space, Type};

impl Parser {
    /// Reads one qualifier, if the next word is one.
    fn qualifier(&mut self, found: &mut Qualifiers) -> bool {
        match plain(&self.peek().text) {
            "const" => found.is_const = true,
            "global" | "local" | "constant" | "private" if self.semantics.has_generic_pointers => return false,
            "global" => found.space = Space::Global,
            "local" => found.space = Space::Local,
            "constant" => found.space = Space::Constant,
            "private" | "volatile" | "restrict" => {}
            _ => return false,
        }
        self.next();
        true
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let span = self.peek().span;
        let mut qualifiers = Qualifiers::default();
        let mut attributes = Vec::new();
        let mut base = None;
        let mut signed = None;
        let mut is_typedef = false;
        let mut is_kernel = false;
        let mut is_static = false;
        let mut cuda = CudaSpecifiers::default();
        let mut image = ImageType { reads: true, writes: false, texel: None, format: None };
        while self.starts_type(0) {
            // A keyword where the variable's name belongs.
            if base.is_some() && self.ahead(1).is("=") && is_keyword(&self.peek().text, self.semantics) {
                self.name()?;
            }
            if self.qualifier(&mut qualifiers) || self.attributes(&mut attributes)? {
                continue;
            }
            if self.is_typedef(&self.peek().text) && (base.is_some() || signed.is_some()) {
                break;
            }
            // Code from C often defines uint and its kin again.
            let is_shorthand = ["uchar", "ushort", "uint", "ulong"].contains(&&*self.peek().text);
            let is_defined_again = is_typedef && is_shorthand && signed == Some(false) && self.ahead(1).is(";");
            let word = self.next().text;
            match plain(&word) {
                _ if is_defined_again => break,
                "typedef" => is_typedef = true,
                "kernel" => is_kernel = true,
                "static" => is_static = true,
                "extern" => cuda.is_extern = true,
                "inline" => {}
                access @ ("read_only" | "write_only" | "read_write") if self.semantics.has_images => {
                    (image.reads, image.writes) = (access != "write_only", access != "read_only")
                }
                "global" | "register" | "mutable" | "friend" | "explicit" if is_type_word(&word, self.semantics) => {}
                "constexpr" if self.is_cpp() => cuda.is_constexpr = true,
                "shared" if word.starts_with('_') => cuda.space = Space::Local,
                "constant" if word.starts_with('_') => cuda.space = Space::Constant,
                "device" | "managed" if word.starts_with('_') && cuda.space == Space::Private => {
                    cuda.space = Space::Global
                }
                "device" | "managed" if word.starts_with('_') => {}
                sign @ ("signed" | "unsigned") => signed = Some(sign == "signed"),
                _ => base = Some(self.base_type(word, base)?),
            }
        }
        if let Some(BaseType::BuiltIn(ty, word)) = &mut base
            && &**word == "image2d_t"
        {
            // Some compilers let an image be called __global, which it is anyway.
            *ty = Type::of_image(image);
            qualifiers.space = Space::Private;
        }
        Ok(Specifiers {
            span,
            base: self.with_sign(base, signed)?,
            qualifiers,
            is_typedef,
            is_kernel,
            is_static,
            cuda,
            attributes,
        })
    }

    /// `before` is what the earlier words made, as `long` has in `long int`.
    fn base_type(&mut self, word: Rc<str>, before: Option<BaseType>) -> Result<BaseType> {
        let scalar_before =
            if let Some(BaseType::BuiltIn(Type::Number(scalar, 1), _)) = before { Some(scalar) } else { None };
        match (plain(&word), scalar_before, before) {
            ("int", Some(Scalar::Short | Scalar::Long), Some(before)) => return Ok(before),
            ("long", Some(Scalar::Long), Some(before)) if self.semantics.has_long_long => return Ok(before),
            // On a GPU, a long double is a double.
            ("double", Some(Scalar::Long), _) if self.semantics.has_long_long => {}
            ("long", Some(Scalar::Long), _) => {
                return self.span().invalid("OpenCL C has no long long. Its long has 64 bits.");
            }
            (_, _, None) | ("short" | "long", Some(Scalar::Int), _) => {}
            _ => {
                return self.span().invalid(format!(
                    "{} is a type, so it cannot be a name here. Is a “;” missing before it?",
                    quoted(&word)
                ));
            }
        }
        if self.is_cpp()
            && let Some(ty) = self.cuda_type(&word)?
        {
            return Ok(ty);
        }
        Ok(match (plain(&word), Type::named(plain(&word))) {
            _ if self.is_typedef(&word) => BaseType::Typedef(Name { text: self.resolved(&word), span: self.span() }),
            (keyword @ ("struct" | "class" | "union"), _) => {
                BaseType::Record(self.nested(|parser| parser.record(keyword == "union"))?)
            }
            ("enum", _) => self.enumeration()?,
            (plain, _) if is_other_image(plain) => return self.span().unsupported(ONLY_2D_IMAGES),
            (_, ty) => BaseType::BuiltIn(ty.unwrap_or(Type::Void), word),
        })
    }

    fn with_sign(&self, base: Option<BaseType>, signed: Option<bool>) -> Result<BaseType> {
        let next = self.peek();
        let integer = |size, signed| Type::Number(Scalar::integer(size, signed), 1);
        match (base, signed) {
            (Some(BaseType::BuiltIn(ty, word)), Some(signed)) if ty.is_integer() => {
                Ok(BaseType::BuiltIn(integer(ty.size(), signed), word))
            }
            (None, Some(signed)) => Ok(BaseType::BuiltIn(integer(4, signed), "int".into())),
            (Some(base), None) => Ok(base),
            (Some(_), Some(_)) => self.span().invalid("Only an integer can be signed or unsigned."),
            (None, None)
                if self.semantics.library == Library::OpenCl
                    && (next.text.starts_with("atomic_") || next.is("pipe")) =>
            {
                next.span.unsupported("That type is OpenCL C 2.0. Use an int with atomic_add and its kin.")
            }
            (None, None) if is_type_word(&format!("_{}", next.text), self.semantics) => {
                next.span.invalid(format!("_{} starts with two underscores.", next.text))
            }
            (None, None) => next.span.unknown(format!("A type is missing {}, or is misspelt.", self.before())),
        }
    }

    /// Reads any `__attribute__((…))`. Those that are only hints are passed over.
    pub(super) fn attributes(&mut self, found: &mut Vec<Attribute>) -> Result<bool> {
        let start = self.at;
        while self.take("__attribute__") || self.take("__attribute") {
            self.expect("(")?;
            self.expect("(")?;
            while !self.take(")") && self.peek().kind != Kind::End {
                found.extend(self.attribute()?);
            }
            self.expect(")")?;
        }
        Ok(self.at > start)
    }

    fn attribute(&mut self) -> Result<Option<Attribute>> {
        let name = self.next();
        match plain(&name.text) {
            "packed" => Ok(Some(Attribute::Packed)),
            "aligned" if self.take("(") => Ok(Some(Attribute::Aligned(self.list(Self::conditional)?.pop()))),
            "aligned" => Ok(Some(Attribute::Aligned(None))),
            "reqd_work_group_size" => match self.expect("(").and_then(|()| self.list(Self::conditional))?.try_into() {
                Ok(sizes) => Ok(Some(Attribute::RequiredGroup(sizes))),
                Err(_) => name.span.invalid("reqd_work_group_size takes three sizes, as in (64, 1, 1)."),
            },
            "overloadable" | "ext_vector_type" | "vector_size" => {
                name.span.unsupported(format!("The attribute {} is a compiler's extension, not OpenCL C.", name.text))
            }
            _ => {
                let mut depth = 0;
                while (depth > 0 || self.peek().is("(")) && self.peek().kind != Kind::End {
                    let token = self.next();
                    depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                }
                Ok(None)
            }
        }
    }

    fn tag(&mut self) -> Option<Name> {
        (self.peek().kind == Kind::Name).then(|| self.next()).map(|token| Name { text: token.text, span: token.span })
    }

    /// In C++, a tag is the name of a type too.
    fn cuda_tag(&mut self) -> Result<Option<Name>> {
        let Some(Name { text, span }) = self.tag() else { return Ok(None) };
        if self.meaning(&text) == Meaning::TypeTemplate && self.peek().is("<") {
            self.template_arguments()?;
        }
        let is_known = self.is_typedef(&text) && (!self.peek().is("{") || self.meaning(&text) == Meaning::TypeTemplate);
        let text = if is_known { self.resolved(&text) } else { self.qualified(text) };
        if !is_known {
            self.declare(&text, Meaning::OtherType);
        }
        Ok(Some(Name { text, span }))
    }

    fn record(&mut self, is_union: bool) -> Result<Record> {
        let mut attributes = Vec::new();
        let mut class = Class::default();
        let mut members = Vec::new();
        self.attributes(&mut attributes)?;
        let tag = if self.is_cpp() { self.cuda_tag()? } else { self.tag() };
        if self.is_cpp() && self.peek().is(":") {
            return self.span().unsupported("NDRange Lab does not take structs that inherit from others.");
        }
        if !self.take("{") {
            return Ok(Record { tag, is_union, members: None, attributes, class });
        }
        let owner = tag.as_ref().map_or("", |tag| &tag.text);
        let mut read = |parser: &mut Self| {
            while !parser.take("}") {
                if !(parser.is_cpp() && parser.class_part(&mut class, owner)?) {
                    members.push(parser.members(&mut class)?);
                }
            }
            Ok(())
        };
        if self.is_cpp() { self.scoped(read) } else { read(self) }?;
        self.attributes(&mut attributes)?;
        Ok(Record { tag, is_union, members: Some(members), attributes, class })
    }

    /// Up to and with a semicolon.
    fn members(&mut self, class: &mut Class) -> Result<(Specifiers, Vec<Declarator>)> {
        let specifiers = self.specifiers()?;
        let mut declarators = Vec::new();
        while declarators.is_empty() || self.take(",") {
            let declarator = self.declarator()?;
            match &declarator.name {
                _ if self.is_cpp() && (self.peek().is(":") || declarator.is_reference) => {
                    return self.span().unsupported("NDRange Lab does not take bit-fields or references as members.");
                }
                _ if self.peek().is(":") => {
                    return self.span().invalid("OpenCL C has no bit-fields. Use shifts and masks.");
                }
                None if !self.tokens[self.at - 1].is("}") => {
                    return self.span().invalid(format!("A member's name is missing {}.", self.before()));
                }
                Some(name) if self.is_cpp() => {
                    self.declare(name, Meaning::Value);
                    if self.take("=") || self.peek().is("{") {
                        class.defaults.push((name.clone(), Rc::new(self.initializer()?)));
                    }
                }
                _ => {}
            }
            declarators.push(declarator);
        }
        self.expect_semicolon().map(|()| (specifiers, declarators))
    }

    fn enumeration(&mut self) -> Result<BaseType> {
        let is_scoped = self.is_cpp() && (self.take("class") || self.take("struct"));
        let tag = if self.is_cpp() { self.cuda_tag()? } else { self.tag() };
        let underlying =
            if self.is_cpp() && self.take(":") { Some(Box::new(self.nested(Self::specifiers)?)) } else { None };
        let defines = self.take("{");
        let mut enumerators = Vec::new();
        while defines && !self.take("}") {
            let Name { text, span } = self.name()?;
            let text = tag
                .as_ref()
                .filter(|_| is_scoped)
                .map_or_else(|| self.qualified(text.clone()), |tag| format!("{}::{text}", tag.text).into());
            self.declare(&text, Meaning::Value);
            enumerators.push((Name { text, span }, if self.take("=") { Some(self.conditional()?) } else { None }));
            if !self.peek().is("}") {
                self.expect(",")?;
            }
        }
        Ok(BaseType::Enumeration { tag: tag.filter(|_| self.is_cpp()), underlying, enumerators })
    }

    /// The stars before a name, and whether CUDA's `&` follows them.
    pub(super) fn pointers(&mut self) -> Result<(Vec<Derivation>, bool)> {
        let mut derivations = Vec::new();
        while self.take("*") {
            let mut qualifiers = Qualifiers::default();
            while self.qualifier(&mut qualifiers) || self.attributes(&mut Vec::new())? {}
            derivations.push(Derivation::Pointer(qualifiers));
        }
        let is_reference = self.is_cpp() && (self.take("&") || self.take("&&"));
        while is_reference && self.qualifier(&mut Qualifiers::default()) {}
        Ok((derivations, is_reference))
    }

    /// It stops before a function's parameters.
    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        let (mut derivations, is_reference) = self.pointers()?;
        let mut inner =
            Declarator { span: self.span(), name: None, derivations: Vec::new(), is_reference, attributes: Vec::new() };
        if (self.ahead(1).is("*") || (self.is_cpp() && self.ahead(1).is("&"))) && self.take("(") {
            inner = self.nested(Self::declarator)?;
            self.expect(")")?;
            if self.peek().is("(") {
                if self.semantics.has_function_pointers {
                    return self.span().unsupported("NDRange Lab does not take pointers to functions. Use a template.");
                }
                return self.span().invalid(format!("{} has no pointers to functions.", self.semantics.words.language));
            }
        } else if self.peek().kind == Kind::Name {
            inner.name = Some(self.name()?.text);
            inner.span = self.span();
        }
        let mut arrays = Vec::new();
        while self.take("[") {
            while self.qualifier(&mut Qualifiers::default()) {}
            arrays.push(Derivation::Array(if self.peek().is("]") { None } else { Some(self.conditional()?) }));
            self.expect("]")?;
        }
        self.attributes(&mut inner.attributes)?;
        derivations.extend(arrays.into_iter().rev().chain(inner.derivations));
        Ok(Declarator { derivations, ..inner })
    }

    /// As in a cast or `sizeof`, up to and with the closing bracket.
    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let specifiers = self.nested(Self::specifiers)?;
        let declarator = self.nested(Self::declarator)?;
        if let Some(name) = &declarator.name {
            return declarator.span.invalid(format!("A “)” is missing before {}.", quoted(name)));
        }
        self.expect(")").map(|()| TypeName { specifiers, declarator })
    }
}
