//! The grammar of the words that start a declaration, such as `static const unsigned int`.

use std::rc::Rc;

use ndrange_text::quoted;

use super::images::ONLY_2D_IMAGES;
use super::keywords::{is_keyword, is_other_image, is_type_word, without_underscores};
use super::parser::Parser;
use super::tree::{Attribute, BaseType, CudaSpecifiers, Name, Qualifiers, Specifiers};
use crate::diagnostic::{Result, Span};
use crate::semantics::Library;
use crate::types::{ImageType, Scalar, Space, Type};

/// What the words of a declaration have said so far. They may come in any order.
#[derive(Default)]
struct PartialSpecifiers {
    base: Option<BaseType>,
    /// `None` until `signed` or `unsigned` comes.
    is_signed: Option<bool>,
    qualifiers: Qualifiers,
    is_typedef: bool,
    is_kernel: bool,
    is_static: bool,
    /// An image is only read unless it says otherwise.
    image_is_write_only: bool,
    image_is_written: bool,
    cuda: CudaSpecifiers,
    attributes: Vec<Attribute>,
}

impl Parser {
    /// Reads one qualifier, if the next word is one.
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match without_underscores(&self.peek().text) {
            "const" => qualifiers.is_const = true,
            "global" | "local" | "constant" | "private" if self.semantics.has_generic_pointers => return false,
            "global" => qualifiers.space = Space::Global,
            "local" => qualifiers.space = Space::Local,
            "constant" => qualifiers.space = Space::Constant,
            "private" | "volatile" | "restrict" => {}
            _ => return false,
        }
        self.next();
        true
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let span = self.peek().span;
        let mut partial = PartialSpecifiers::default();
        while self.starts_type(0) {
            // A keyword stands where the variable's name belongs, and this says so.
            if partial.base.is_some() && self.ahead(1).is("=") && is_keyword(&self.peek().text, self.semantics) {
                self.name()?;
            }
            if self.qualifier(&mut partial.qualifiers) || self.attributes(&mut partial.attributes)? {
                continue;
            }
            // After a type, a typedef's name is the name that is being declared.
            if self.is_typedef(&self.peek().text) && (partial.base.is_some() || partial.is_signed.is_some()) {
                break;
            }
            // Code from C often defines uint and its kin again.
            let is_shorthand = self.peek().is_one_of(&["uchar", "ushort", "uint", "ulong"]);
            let is_defined_again =
                partial.is_typedef && is_shorthand && partial.is_signed == Some(false) && self.ahead(1).is(";");
            let word = self.next().text;
            if is_defined_again {
                break;
            }
            if !self.note_keyword(&word, &mut partial) {
                partial.base = Some(self.base_type(word, partial.base.take())?);
            }
        }
        self.finish_specifiers(span, partial)
    }

    /// Notes what a keyword says. `false` if the word names the type itself.
    fn note_keyword(&self, word: &str, partial: &mut PartialSpecifiers) -> bool {
        let has_underscores = word.starts_with('_');
        match without_underscores(word) {
            "typedef" => partial.is_typedef = true,
            "kernel" => partial.is_kernel = true,
            "static" => partial.is_static = true,
            "extern" => partial.cuda.is_extern = true,
            "signed" => partial.is_signed = Some(true),
            "unsigned" => partial.is_signed = Some(false),
            "inline" => {}
            access @ ("read_only" | "write_only" | "read_write") if self.semantics.has_images => {
                partial.image_is_write_only = access == "write_only";
                partial.image_is_written = access != "read_only";
            }
            "global" | "register" | "friend" | "explicit" if is_type_word(word, self.semantics) => {}
            "mutable" if self.is_cpp() => partial.cuda.is_mutable = true,
            "constexpr" if self.is_cpp() => partial.cuda.is_constexpr = true,
            "shared" if has_underscores => partial.cuda.space = Space::Local,
            "constant" if has_underscores => partial.cuda.space = Space::Constant,
            "device" | "managed" if has_underscores => {
                // These may stand beside `__shared__` or `__constant__`, which say more.
                if partial.cuda.space == Space::Private {
                    partial.cuda.space = Space::Global;
                }
            }
            _ => return false,
        }
        true
    }

    fn finish_specifiers(&self, span: Span, mut partial: PartialSpecifiers) -> Result<Specifiers> {
        if let Some(BaseType::BuiltIn(ty, word)) = &mut partial.base
            && &**word == "image2d_t"
        {
            let reads = !partial.image_is_write_only;
            *ty = Type::of_image(ImageType { reads, writes: partial.image_is_written, texel: None, format: None });
            // Some compilers let an image be called __global, which it is anyway.
            partial.qualifiers.space = Space::Private;
        }
        Ok(Specifiers {
            span,
            base: self.with_sign(partial.base, partial.is_signed)?,
            qualifiers: partial.qualifiers,
            is_typedef: partial.is_typedef,
            is_kernel: partial.is_kernel,
            is_static: partial.is_static,
            cuda: partial.cuda,
            attributes: partial.attributes,
        })
    }

    /// `before` is what the earlier words made, as `long` has in `long int`.
    fn base_type(&mut self, word: Rc<str>, before: Option<BaseType>) -> Result<BaseType> {
        let scalar_before =
            if let Some(BaseType::BuiltIn(Type::Number(scalar, 1), _)) = before { Some(scalar) } else { None };
        match (without_underscores(&word), scalar_before, before) {
            ("int", Some(Scalar::Short | Scalar::Long), Some(before)) => return Ok(before),
            ("long", Some(Scalar::Long), _) if self.semantics.has_long_long => {
                return Ok(BaseType::BuiltIn(Type::Number(Scalar::Long, 1), "long long".into()));
            }
            ("double", Some(Scalar::Long), _) if self.semantics.has_long_long => {
                return self.span().unsupported("NDRange Lab does not take long double. On a card it is a double.");
            }
            ("long", Some(Scalar::Long), _) => {
                let language = self.semantics.words.language;
                return self.span().invalid(format!("{language} has no long long. Its long has 64 bits."));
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
        if self.is_typedef(&word) {
            return Ok(BaseType::Typedef(Name { text: self.resolved(&word), span: self.span() }));
        }
        match without_underscores(&word) {
            "struct" | "class" => self.nested(|parser| parser.record(false)).map(BaseType::Record),
            "union" => self.nested(|parser| parser.record(true)).map(BaseType::Record),
            "enum" => self.enumeration(),
            name if is_other_image(name) => self.span().unsupported(ONLY_2D_IMAGES),
            // This leaves `void`, and `image2d_t`, which gets its type once its access is known.
            name => Ok(BaseType::BuiltIn(Type::named(name).unwrap_or(Type::Void), word)),
        }
    }

    fn with_sign(&self, base: Option<BaseType>, is_signed: Option<bool>) -> Result<BaseType> {
        let integer = |size, is_signed| Type::Number(Scalar::integer(size, is_signed), 1);
        match (base, is_signed) {
            (Some(BaseType::BuiltIn(ty, word)), Some(is_signed)) if ty.is_integer() => {
                let word = if is_signed && &*word == "char" { "signed char".into() } else { word };
                Ok(BaseType::BuiltIn(integer(ty.size(), is_signed), word))
            }
            (Some(_), Some(_)) => self.span().invalid("Only an integer can be signed or unsigned."),
            (Some(base), None) => Ok(base),
            (None, Some(is_signed)) => Ok(BaseType::BuiltIn(integer(Scalar::Int.size(), is_signed), "int".into())),
            (None, None) => self.missing_type(),
        }
    }

    /// The error for a declaration that names no type.
    fn missing_type(&self) -> Result<BaseType> {
        let next = self.peek();
        if self.semantics.library == Library::OpenCl && (next.text.starts_with("atomic_") || next.is("pipe")) {
            return next.span.unsupported("That type is OpenCL C 2.0. Use an int with atomic_add and its kin.");
        }
        if is_type_word(&format!("_{}", next.text), self.semantics) {
            return next.span.invalid(format!("_{} starts with two underscores.", next.text));
        }
        next.span.unknown(format!("A type is missing {}, or is misspelt.", self.before()))
    }
}
