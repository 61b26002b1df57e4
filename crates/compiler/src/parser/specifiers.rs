//! The words that make a type: specifiers, attributes, structs and enums, and declarators.

use std::cell::OnceCell;
use std::rc::Rc;

use ndrange_text::quoted;

use super::images::NO_IMAGES;
use super::keywords::{is_image_word, is_keyword, is_type_word, plain};
use super::state::{Parser, Symbol};
use crate::diagnostic::{MAX_NESTING, Result};
use crate::lexer::Kind;
use crate::types::{Layout, Member, Qualified, Record, Scalar, Space, Type};

const MAX_OBJECT_BYTES: u64 = 64 << 20;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub required_group: Option<[u64; 3]>,
    alignment: u32,
    packed: bool,
}

pub(super) struct Specifiers {
    pub of: Qualified,
    pub is_typedef: bool,
    pub is_kernel: bool,
    pub is_static: bool,
    pub attributes: Attributes,
}

enum Derivation {
    Pointer { space: Space, is_const: bool },
    Array(u32),
}

impl Parser {
    pub(super) fn starts_type(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Name
            && (is_type_word(&token.text) || matches!(self.look_up(&token.text), Some(Symbol::Typedef(_))))
    }

    /// Reads one qualifier, if the next word is one.
    fn qualifier(&mut self, space: &mut Space, is_const: &mut bool) -> bool {
        match plain(&self.peek().text) {
            "const" => *is_const = true,
            "global" => *space = Space::Global,
            "local" => *space = Space::Local,
            "constant" => *space = Space::Constant,
            "private" | "volatile" | "restrict" => {}
            _ => return false,
        }
        self.next();
        true
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let of = Qualified { ty: Type::Void, space: Space::Private, is_const: false };
        let mut found =
            Specifiers { of, is_typedef: false, is_kernel: false, is_static: false, attributes: Attributes::default() };
        let (mut ty, mut signed) = (None, None);
        while self.starts_type(0) {
            // A keyword where the variable's name belongs.
            if ty.is_some() && self.ahead(1).is("=") && is_keyword(&self.peek().text) {
                self.name()?;
            }
            if self.qualifier(&mut found.of.space, &mut found.of.is_const) || self.attributes(&mut found.attributes)? {
                continue;
            }
            let typedef =
                if let Some(Symbol::Typedef(of)) = self.look_up(&self.peek().text) { Some(of.clone()) } else { None };
            if typedef.is_some() && (ty.is_some() || signed.is_some()) {
                break;
            }
            // Code from C often defines uint and its kin again.
            let is_shorthand = ["uchar", "ushort", "uint", "ulong"].contains(&&*self.peek().text);
            if found.is_typedef && is_shorthand && signed == Some(false) && self.ahead(1).is(";") {
                self.next();
                break;
            }
            let word = self.next().text;
            let named = match (plain(&word), typedef) {
                (_, Some(of)) => {
                    found.of.is_const |= of.is_const;
                    found.of.space = if of.space == Space::Private { found.of.space } else { of.space };
                    Some(of.ty)
                }
                ("void", _) => Some(Type::Void),
                (keyword @ ("struct" | "union"), _) => Some(self.nested(|parser| parser.record(keyword == "union"))?),
                ("enum", _) => Some(self.enumeration()?),
                (word, _) if is_image_word(word) => {
                    return self.span().unsupported(NO_IMAGES);
                }
                (word, _) => Type::named(word),
            };
            match (plain(&word), named, &ty) {
                ("typedef", ..) => found.is_typedef = true,
                ("kernel", ..) => found.is_kernel = true,
                ("static", ..) => found.is_static = true,
                (word @ ("signed" | "unsigned"), ..) => signed = Some(word == "signed"),
                (_, None, _) | ("int", _, Some(Type::Number(Scalar::Short | Scalar::Long, 1))) => {}
                ("long", _, Some(Type::Number(Scalar::Long, 1))) => {
                    return self.span().invalid("OpenCL C has no long long. Its long has 64 bits.");
                }
                (_, named, None) | ("short" | "long", named, Some(Type::Number(Scalar::Int, 1))) => ty = named,
                _ => {
                    return self.span().invalid(format!(
                        "{} is a type, so it cannot be a name here. Is a “;” missing before it?",
                        quoted(&word)
                    ));
                }
            }
        }
        found.of.ty = match (ty, signed) {
            (Some(Type::Number(scalar, 1)), Some(signed)) if !scalar.is_float() => {
                Type::Number(Scalar::integer(scalar.size(), signed), 1)
            }
            (None, Some(signed)) => Type::Number(Scalar::integer(4, signed), 1),
            (Some(ty), None) => ty,
            (Some(ty), Some(_)) => return self.span().invalid(format!("A {ty} cannot be signed or unsigned.")),
            (None, None) if self.peek().text.starts_with("atomic_") || self.peek().is("pipe") => {
                return self
                    .peek()
                    .span
                    .unsupported("That type is OpenCL C 2.0. Use an int with atomic_add and its kin.");
            }
            (None, None) => {
                return self.peek().span.invalid(format!("A type is missing {}, or is misspelt.", self.before()));
            }
        };
        Ok(found)
    }

    /// Reads any `__attribute__((…))`. Those that are only hints are passed over.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<bool> {
        let start = self.at;
        while self.take("__attribute__") || self.take("__attribute") {
            self.expect("(")?;
            self.expect("(")?;
            while !self.take(")") {
                let name = self.next();
                match plain(&name.text) {
                    _ if name.kind == Kind::End => return self.expect(")").map(|()| true),
                    "packed" => found.packed = true,
                    "aligned" if self.take("(") => {
                        found.alignment = self.count("An alignment")?;
                        if !found.alignment.is_power_of_two() || found.alignment > 4096 {
                            return self.span().invalid("An alignment is a power of two, up to 4096.");
                        }
                        self.expect(")")?;
                    }
                    "aligned" => found.alignment = 16,
                    "reqd_work_group_size" => {
                        let mut sizes = [1; 3];
                        for (size, before) in sizes.iter_mut().zip(["(", ",", ","]) {
                            self.expect(before)?;
                            *size = self.count("A work-group size")?.into();
                        }
                        found.required_group = Some(sizes);
                        self.expect(")")?;
                    }
                    "overloadable" | "ext_vector_type" | "vector_size" => {
                        return name.span.unsupported(format!(
                            "The attribute {} is a compiler's extension, not OpenCL C.",
                            name.text
                        ));
                    }
                    _ => self.skip_brackets(),
                }
            }
            self.expect(")")?;
        }
        Ok(self.at > start)
    }

    fn skip_brackets(&mut self) {
        let mut depth = 0;
        while (depth > 0 || self.peek().is("(")) && self.peek().kind != Kind::End {
            let token = self.next();
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        }
    }

    /// A constant above 0.
    fn count(&mut self, what: &str) -> Result<u32> {
        match u32::try_from(self.integer_constant(what)?) {
            Ok(count @ 1..) => Ok(count),
            _ => self.span().invalid(format!("{what} must lie between 1 and 4,294,967,295.")),
        }
    }

    fn tag(&mut self) -> Option<Rc<str>> {
        (self.peek().kind == Kind::Name).then(|| format!("struct {}", self.next().text).into())
    }

    fn record(&mut self, is_union: bool) -> Result<Type> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.tag();
        let defines = self.peek().is("{");
        let known = tag.as_ref().and_then(|tag| if defines { self.scopes.last()?.get(tag) } else { self.look_up(tag) });
        let record = match known {
            Some(Symbol::Tag(Type::Record(record))) => record.clone(),
            _ => {
                let name = tag.as_ref().map_or("(unnamed)", |tag| &tag["struct ".len()..]).into();
                let record = Rc::new(Record { name, is_union, layout: OnceCell::new() });
                tag.map_or(Ok(()), |tag| self.declare(tag, Symbol::Tag(Type::Record(record.clone()))))?;
                record
            }
        };
        if !self.take("{") {
            return Ok(Type::Record(record));
        }
        let mut declared = Vec::new();
        while !self.take("}") {
            let base = self.specifiers()?;
            loop {
                let mut own = base.attributes.clone();
                let (name, of) = self.declarator(&base.of, &mut own)?;
                if self.peek().is(":") {
                    return self.span().invalid("OpenCL C has no bit-fields. Use shifts and masks.");
                }
                if name.is_none() && !self.tokens[self.at - 1].is("}") {
                    return self.span().invalid(format!("A member's name is missing {}.", self.before()));
                }
                self.require_size(&of.ty)?;
                declared.push((name.unwrap_or_default(), of.ty, own));
                if !self.take(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        self.attributes(&mut attributes)?;

        let mut layout = Layout { members: Vec::new(), size: 0, alignment: attributes.alignment.max(1), depth: 0 };
        for (name, ty, own) in declared {
            let alignment = if attributes.packed || own.packed { 1 } else { ty.alignment() }.max(own.alignment);
            let offset = if record.is_union { 0 } else { layout.size.next_multiple_of(alignment) };
            layout.alignment = layout.alignment.max(alignment);
            layout.size = layout.size.max(offset + ty.size());
            layout.depth = layout.depth.max(ty.depth() + 1);
            self.check_limits(layout.size.into(), layout.depth)?;
            layout.members.push(Member { name, ty, offset });
        }
        layout.size = layout.size.next_multiple_of(layout.alignment);
        if record.layout.set(layout).is_err() {
            return self.span().invalid(format!("{} is defined twice.", quoted(&record.name)));
        }
        Ok(Type::Record(record))
    }

    fn enumeration(&mut self) -> Result<Type> {
        self.tag();
        let mut value = 0;
        let defines = self.take("{");
        while defines && !self.take("}") {
            let name = self.name()?;
            if self.take("=") {
                value = self.integer_constant("An enumerator")?;
            }
            let scalar = if i32::try_from(value).is_ok() { Scalar::Int } else { Scalar::UInt };
            self.declare(name, Symbol::Enumerator(super::builders::constant(scalar, value as u64)))?;
            value += 1;
            if !self.peek().is("}") {
                self.expect(",")?;
            }
        }
        Ok(Type::INT)
    }

    pub(super) fn require_size(&self, ty: &Type) -> Result<u32> {
        match ty.size() {
            0 => self.span().invalid(format!("The size of {ty} is not known here.")),
            size => Ok(size),
        }
    }

    pub(super) fn check_limits(&self, bytes: u64, depth: u32) -> Result<()> {
        if bytes > MAX_OBJECT_BYTES || depth > MAX_NESTING {
            return self
                .span()
                .unsupported(format!("This type is past this page's limits: 64 MiB, nested {MAX_NESTING} deep."));
        }
        Ok(())
    }

    /// The name, if there is one, and its type. It stops before a function's parameters.
    pub(super) fn declarator(
        &mut self,
        base: &Qualified,
        attributes: &mut Attributes,
    ) -> Result<(Option<Rc<str>>, Qualified)> {
        let (name, derivations) = self.derivations()?;
        self.attributes(attributes)?;
        let mut of = base.clone();
        for derivation in derivations {
            of = match derivation {
                Derivation::Pointer { space, is_const } => {
                    Qualified { ty: Type::Pointer(Rc::new(of)), space, is_const }
                }
                Derivation::Array(length) => {
                    self.check_limits(u64::from(self.require_size(&of.ty)?) * u64::from(length), 0)?;
                    Qualified { ty: Type::Array(Rc::new(of.ty), length), ..of }
                }
            };
            self.check_limits(0, of.ty.depth())?;
        }
        Ok((name, of))
    }

    /// In the order in which they apply to the base type.
    fn derivations(&mut self) -> Result<(Option<Rc<str>>, Vec<Derivation>)> {
        let mut derivations = Vec::new();
        while self.take("*") {
            let (mut space, mut is_const) = (Space::Private, false);
            while self.qualifier(&mut space, &mut is_const) || self.attributes(&mut Attributes::default())? {}
            derivations.push(Derivation::Pointer { space, is_const });
        }
        let (mut name, mut inner) = (None, Vec::new());
        if self.peek().is("(") && self.ahead(1).is("*") {
            self.next();
            (name, inner) = self.nested(Self::derivations)?;
            self.expect(")")?;
            if self.peek().is("(") {
                return self.span().invalid("OpenCL C has no pointers to functions.");
            }
        } else if self.peek().kind == Kind::Name {
            name = Some(self.name()?);
        }
        let mut arrays = Vec::new();
        while self.take("[") {
            while self.qualifier(&mut Space::default(), &mut false) {}
            arrays.push(Derivation::Array(if self.peek().is("]") { 0 } else { self.count("An array's length")? }));
            self.expect("]")?;
        }
        derivations.extend(arrays.into_iter().rev().chain(inner));
        Ok((name, derivations))
    }

    /// As in a cast or `sizeof`, up to and with the closing bracket.
    pub(super) fn type_name(&mut self) -> Result<Type> {
        let mut specifiers = self.nested(Self::specifiers)?;
        let (name, of) = self.nested(|parser| parser.declarator(&specifiers.of, &mut specifiers.attributes))?;
        if let Some(name) = name {
            return self.span().invalid(format!("A “)” is missing before {}.", quoted(&name)));
        }
        self.expect(")")?;
        Ok(of.ty)
    }
}
