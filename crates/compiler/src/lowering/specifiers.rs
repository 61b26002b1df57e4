//! From the words of a type to the type, with the layout of structs.

use std::cell::OnceCell;
use std::rc::Rc;

use ndrange_text::quoted;

use super::state::Lowering;
use super::symbols::{CudaSymbol, Symbol};
use crate::builders::constant;
use crate::diagnostic::{MAX_NESTING, Result};
use crate::syntax::tree::{self, Attribute, BaseType, Declarator, Derivation, Name, Qualifiers, Specifiers, TypeName};
use crate::types::{Identity, Layout, Member, Qualified, Record, Scalar, Space, Type};

const MAX_OBJECT_BYTES: u64 = 64 << 20;
const MAX_ALIGNMENT: u32 = 4096;

/// What `aligned` means with no number after it.
const DEFAULT_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub(super) struct Attributes {
    pub required_group: Option<[u64; 3]>,
    pub largest_group: Option<u32>,
    alignment: u32,
    is_packed: bool,
}

impl Lowering {
    pub(super) fn type_of(&mut self, TypeName { specifiers, declarator }: &TypeName) -> Result<Qualified> {
        let base = self.base_type(specifiers)?;
        self.declared_type(&base, declarator)
    }

    pub(super) fn base_type(&mut self, specifiers: &Specifiers) -> Result<Qualified> {
        let Qualifiers { space, is_const } = specifiers.qualifiers;
        // A typedef brings qualifiers of its own, and these add to them.
        let with_qualifiers = |qualified: Qualified| Qualified {
            space: if qualified.space == Space::Private { space } else { qualified.space },
            is_const: is_const || qualified.is_const,
            ..qualified
        };
        self.span = specifiers.span;
        let ty = match &specifiers.base {
            BaseType::BuiltIn(ty, word) => {
                return Ok(Qualified { ty: ty.clone(), space, is_const, identity: self.identity_named(word) });
            }
            BaseType::Record(record) if self.is_cpp() => self.class(record, None)?,
            BaseType::Record(written) => {
                let record = self.declared_record(written)?;
                self.lay_out(&record, written)?;
                Type::Record(record)
            }
            BaseType::Enumeration { tag, underlying, is_scoped, enumerators } => {
                return self
                    .enumeration(tag.as_ref(), underlying.as_deref(), *is_scoped, enumerators)
                    .map(with_qualifiers);
            }
            BaseType::Typedef(name) => return self.type_named(name).map(with_qualifiers),
            BaseType::Cuda(ty) => return self.cuda_type(ty).map(with_qualifiers),
        };
        Ok(Qualified { ty, space, is_const, identity: Identity::Plain })
    }

    pub(super) fn type_named(&self, name: &Name) -> Result<Qualified> {
        match self.look_up(&name.text) {
            Some(Symbol::Typedef(qualified)) => Ok(qualified.clone()),
            Some(Symbol::Cuda(CudaSymbol::Unusable(error))) => self.unusable(error),
            _ if self.is_cpp() && !self.is_silenced(&name.text) => name
                .span
                .unknown(format!("{} is not a type here. Does it need template arguments?", quoted(&name.text))),
            _ => self.follows_from_an_error(),
        }
    }

    pub(super) fn declared_type(&mut self, base: &Qualified, declarator: &Declarator) -> Result<Qualified> {
        let mut qualified = base.clone();
        self.span = declarator.span;
        for derivation in &declarator.derivations {
            qualified = match derivation {
                &Derivation::Pointer(Qualifiers { space, is_const }) => {
                    let target = self.pointer_space(qualified.space);
                    Qualified { ty: qualified.pointer_in(target), space, is_const, identity: Identity::Plain }
                }
                Derivation::Array(length) => {
                    let length = match length {
                        Some(length) => self.positive_constant(length, "An array's length")?,
                        None => 0,
                    };
                    self.check_limits(u64::from(self.require_size(&qualified.ty)?) * u64::from(length), 0)?;
                    Qualified { ty: Type::Array(Rc::new(qualified.ty), length), ..qualified }
                }
            };
            self.check_limits(0, qualified.ty.depth())?;
        }
        self.span = declarator.span;
        Ok(qualified)
    }

    pub(super) fn attributes<const LISTS: usize>(&mut self, lists: [&Vec<Attribute>; LISTS]) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        for attribute in lists.into_iter().flatten() {
            match attribute {
                Attribute::Packed => attributes.is_packed = true,
                Attribute::Aligned(None) => attributes.alignment = DEFAULT_ALIGNMENT,
                Attribute::Aligned(Some(bytes)) => {
                    attributes.alignment = self.positive_constant(bytes, "An alignment")?;
                    if !attributes.alignment.is_power_of_two() || attributes.alignment > MAX_ALIGNMENT {
                        return self.span.invalid(format!("An alignment is a power of two, up to {MAX_ALIGNMENT}."));
                    }
                }
                Attribute::LargestGroup(threads) => {
                    attributes.largest_group = Some(self.positive_constant(threads, "A launch bound")?);
                }
                Attribute::RequiredGroup(sizes) => {
                    let [x, y, z] =
                        sizes.each_ref().map(|size| self.positive_constant(size, "A work-group size").map(u64::from));
                    attributes.required_group = Some([x?, y?, z?]);
                }
            }
        }
        Ok(attributes)
    }

    /// A typedef may have an alignment of its own. That is kept beside it, under a key that no name can be.
    pub(super) fn declare_typedef(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        qualified: Qualified,
    ) -> Result<()> {
        let name = declarator.name.clone().unwrap_or_default();
        let alignment = self.attributes([&specifiers.attributes, &declarator.attributes])?.alignment;
        if alignment > 0 {
            self.redeclare(
                format!("aligned {name}").into(),
                Symbol::Enumerator(constant(Scalar::UInt, alignment.into())),
            );
        }
        self.declare(name, Symbol::Typedef(qualified))
    }

    fn alignment_of_typedef(&self, base: &BaseType) -> Option<u32> {
        let BaseType::Typedef(name) = base else { return None };
        let Symbol::Enumerator(alignment) = self.look_up(&format!("aligned {}", name.text))? else { return None };
        Some(alignment.constant()?[0] as u32)
    }

    fn positive_constant(&mut self, expression: &tree::Expression, what: &str) -> Result<u32> {
        match u32::try_from(self.integer_constant(expression, what)?) {
            Ok(value @ 1..) => Ok(value),
            _ => expression.span.invalid(format!("{what} must lie between 1 and 4,294,967,295.")),
        }
    }

    /// The record that the tag stands for already, or else a new one.
    pub(super) fn declared_record(&mut self, written: &tree::Record) -> Result<Rc<Record>> {
        let Some(tag) = &written.tag else { return Ok(self.new_record(Record::UNNAMED, written.is_union)) };
        let key = Rc::<str>::from(format!("struct {}", tag.text));
        let is_definition = written.members.is_some();
        // A definition hides any record of that name in an outer scope.
        let earlier =
            if is_definition { self.scopes.last().and_then(|scope| scope.get(&key)) } else { self.look_up(&key) };
        if let Some(Symbol::Tag(Type::Record(record))) = earlier {
            return Ok(record.clone());
        }
        if !is_definition && self.is_silenced(&tag.text) {
            return self.follows_from_an_error();
        }
        let record = self.new_record(&tag.text, written.is_union);
        self.declare(key, Symbol::Tag(Type::Record(record.clone())))?;
        Ok(record)
    }

    fn new_record(&self, name: &str, is_union: bool) -> Rc<Record> {
        // CUDA's vectors, such as `float3`, are structs of its prelude.
        let is_vector = self.span.line.is_in_prelude() && name.ends_with(char::is_numeric);
        Rc::new(Record { name: name.into(), is_union, is_vector, layout: OnceCell::new() })
    }

    pub(super) fn lay_out(&mut self, record: &Record, written: &tree::Record) -> Result<()> {
        let span = self.span;
        if let Some(members) = &written.members
            && record.layout.set(self.layout(written, members)?).is_err()
        {
            return span.invalid(format!("{} is defined twice.", quoted(&record.name)));
        }
        Ok(())
    }

    fn layout(&mut self, record: &tree::Record, members: &[(Specifiers, Vec<Declarator>)]) -> Result<Layout> {
        let attributes = self.attributes([&record.attributes])?;
        let mut layout = Layout { members: Vec::new(), size: 0, alignment: attributes.alignment.max(1), depth: 0 };
        for (specifiers, declarators) in members {
            let base = self.base_type(specifiers)?;
            for declarator in declarators {
                let member_attributes = self.attributes([&specifiers.attributes, &declarator.attributes])?;
                let Qualified { ty, identity, .. } = self.declared_type(&base, declarator)?;
                let of_typedef =
                    self.alignment_of_typedef(&specifiers.base).filter(|_| *ty.element() == *base.ty.element());
                let natural_alignment = if attributes.is_packed || member_attributes.is_packed {
                    1
                } else {
                    of_typedef.unwrap_or(ty.alignment())
                };
                let mut alignment = natural_alignment.max(member_attributes.alignment);
                if record.packing > 0 {
                    alignment = alignment.min(record.packing.into());
                }
                self.program.has_packed_members |= alignment < ty.alignment();
                let offset = if record.is_union { 0 } else { layout.size.next_multiple_of(alignment) };
                layout.alignment = layout.alignment.max(alignment);
                layout.size = layout.size.max(offset + self.require_size(&ty)?);
                layout.depth = layout.depth.max(ty.depth() + 1);
                self.check_limits(layout.size.into(), layout.depth)?;
                let name = declarator.name.clone().unwrap_or_default();
                layout.members.push(Member { name, ty, offset, identity, is_mutable: specifiers.cuda.is_mutable });
            }
        }
        // In C++ even an empty struct takes a byte.
        if self.is_cpp() {
            layout.size = layout.size.max(1);
        }
        layout.size = layout.size.next_multiple_of(layout.alignment);
        Ok(layout)
    }

    /// The size of a type that must have one.
    pub(super) fn require_size(&self, ty: &Type) -> Result<u32> {
        match ty.size() {
            0 if matches!(ty, Type::Image(_)) => {
                self.span.invalid("An image is no array. Use read_imagef, write_imagef and their kin.")
            }
            0 => self.span.invalid(format!("The size of {ty} is not known here.")),
            size => Ok(size),
        }
    }

    pub(super) fn check_limits(&self, bytes: u64, depth: u32) -> Result<()> {
        if bytes > MAX_OBJECT_BYTES || depth > MAX_NESTING {
            return self
                .span
                .unsupported(format!("This type is past NDRange Lab's limits: 64 MiB, nested {MAX_NESTING} deep."));
        }
        Ok(())
    }
}
