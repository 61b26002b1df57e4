//! WGSL's types as the IR's, in WGSL's layout. A `bool` is an int that is 0 or 1, and a matrix is an array of columns.

use std::cell::OnceCell;
use std::rc::Rc;

use naga::common::wgsl::ToWgsl;
use naga::proc::IndexableLength;
use naga::{AddressSpace, ScalarKind, StorageAccess, TypeInner};
use ndrange_compiler::types::{Layout, Member, Record, Scalar, Space, Type};
use ndrange_compiler::{Diagnostic, Span};
use ndrange_values::{ImageFormat, ImageType};
use rustc_hash::FxHashMap;

use crate::limits::{MAX_PARTS, past_limit};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// As WGSL itself promises.
const MAX_TYPE_DEPTH: u32 = 15;
const MAX_TYPE_BYTES: u32 = 256 << 20;

pub struct Types<'a> {
    module: &'a naga::Module,
    /// Each with the number of its members, at every depth.
    known: FxHashMap<naga::Handle<naga::Type>, Result<(Type, usize)>>,
    parts: usize,
    /// Where a type is asked for.
    pub span: Span,
}

pub fn space_of(space: AddressSpace) -> Space {
    match space {
        AddressSpace::WorkGroup => Space::Local,
        AddressSpace::Storage { .. } => Space::Global,
        AddressSpace::Uniform => Space::Constant,
        _ => Space::Private,
    }
}

/// The back ends go by the type of each access, so a pointer needs to say only where it points.
pub fn pointer_into(space: Space) -> Type {
    Type::pointer(Type::Void, space, false)
}

/// `None` for all but the textures that this page takes.
pub fn image_type(inner: &TypeInner) -> Option<ImageType> {
    let TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class } = *inner else { return None };
    match class {
        naga::ImageClass::Sampled { kind, multi: false } => {
            let texel =
                if kind == ScalarKind::Float { Scalar::Float } else { Scalar::integer(4, kind == ScalarKind::Sint) };
            Some(ImageType { reads: true, writes: false, texel: Some(texel), format: None })
        }
        naga::ImageClass::Storage { format, access } => {
            let format = ImageFormat::named(format.to_wgsl())?;
            let [reads, writes] = [StorageAccess::LOAD, StorageAccess::STORE].map(|flag| access.contains(flag));
            Some(ImageType { reads, writes, texel: Some(format.texel()), format: Some(format) })
        }
        _ => None,
    }
}

/// The type of an element or a member, and the bytes before it.
pub fn part_of(whole: &Type, index: u32) -> (Type, u32) {
    match whole {
        Type::Record(record) => {
            let member = &record.members()[index as usize];
            (member.ty.clone(), member.offset)
        }
        Type::Array(element, _) => ((**element).clone(), index.saturating_mul(element.size())),
        Type::Number(scalar, _) => (Type::Number(*scalar, 1), 4 * index),
        _ => unreachable!("naga lets nothing else be indexed"),
    }
}

impl<'a> Types<'a> {
    pub fn new(module: &'a naga::Module) -> Self {
        let mut types = Self { module, known: FxHashMap::default(), parts: 0, span: Span::default() };
        // A type comes after its parts, so this order needs no recursion.
        for (handle, declared) in module.types.iter() {
            let converted = types.convert(&declared.inner, declared.name.as_deref());
            types.known.insert(handle, converted);
        }
        types
    }

    pub fn spend(&mut self, parts: usize) -> Result<()> {
        self.parts = self.parts.saturating_add(parts);
        match self.parts > MAX_PARTS {
            true => Err(past_limit(self.span, "The shader's structs and constants are past NDRange Lab's limit.")),
            false => Ok(()),
        }
    }

    pub fn named(&mut self, handle: naga::Handle<naga::Type>) -> Result<Type> {
        self.spent_on(self.known[&handle].clone())
    }

    pub fn resolved(&mut self, resolution: &naga::proc::TypeResolution) -> Result<Type> {
        match resolution.handle() {
            Some(handle) => self.named(handle),
            None => self.spent_on(self.convert(resolution.inner_with(&self.module.types), None)),
        }
    }

    fn spent_on(&mut self, converted: Result<(Type, usize)>) -> Result<Type> {
        let (ty, parts) = converted.map_err(|error| Diagnostic { span: self.span, ..error })?;
        self.spend(parts).map(|()| ty)
    }

    pub fn scalar(&self, scalar: naga::Scalar) -> Result<Scalar> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) | (ScalarKind::Sint, 4) => Ok(Scalar::Int),
            (ScalarKind::Uint, 4) => Ok(Scalar::UInt),
            (ScalarKind::Float, 4) => Ok(Scalar::Float),
            _ => self.span.unsupported("NDRange Lab takes only WGSL's numbers of 32 bits."),
        }
    }

    fn convert(&self, inner: &TypeInner, name: Option<&str>) -> Result<(Type, usize)> {
        let mut parts = 0usize;
        let mut part = |handle| {
            let (ty, own) = self.known[&handle].clone()?;
            parts = parts.saturating_add(own).saturating_add(1);
            Result::Ok(ty)
        };
        let ty = match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Type::Number(self.scalar(scalar)?, 1),
            TypeInner::Vector { size, scalar } => Type::Number(self.scalar(scalar)?, size.into()),
            TypeInner::Matrix { columns, rows, scalar } => {
                Type::Array(Rc::new(Type::Number(self.scalar(scalar)?, rows.into())), columns.into())
            }
            TypeInner::Pointer { space, .. } | TypeInner::ValuePointer { space, .. } => pointer_into(space_of(space)),
            TypeInner::Array { base, size, .. } => match size.resolve(self.module.to_ctx()) {
                Ok(IndexableLength::Known(length)) => Type::Array(Rc::new(part(base)?), length),
                Ok(IndexableLength::Dynamic) => Type::Array(Rc::new(part(base)?), 0),
                Err(_) => return self.span.invalid("The length of this array must be greater than 0."),
            },
            TypeInner::Struct { ref members, span } => {
                let typed = members.iter().map(|member| Ok((member, part(member.ty)?)));
                record(name.unwrap_or_default(), &typed.collect::<Result<Vec<_>>>()?, span)
            }
            TypeInner::Sampler { comparison: false } => Type::UINT,
_ if image_type(inner).is_some() => pointer_into(Space::Global),
_ => return self.span.unsupported("Of the textures, NDRange Lab takes texture_2d, and texture_storage_2d with red, green, blue and alpha in that order."),
        };
        match ty.depth() > MAX_TYPE_DEPTH || ty.size() > MAX_TYPE_BYTES {
            true => Err(past_limit(self.span, "This type is past NDRange Lab's limits of 15 levels and 256 MiB.")),
            false => Ok((ty, parts)),
        }
    }
}

fn record(name: &str, declared: &[(&naga::StructMember, Type)], span: u32) -> Type {
    let mut members = Vec::new();
    let mut end = 0u32;
    let mut alignment = 4;
    for (member, ty) in declared {
        // naga gives a bool one byte, and here it takes four. The host never sees one, so later members may move.
        let offset = member.offset.max(end.checked_next_multiple_of(ty.alignment()).unwrap_or(u32::MAX));
        end = offset.saturating_add(ty.number().map_or(ty.size(), |(_, lanes)| 4 * u32::from(lanes)));
        alignment = alignment.max(ty.alignment());
        members.push(Member { name: member.name.as_deref().unwrap_or_default().into(), ty: ty.clone(), offset });
    }
    let size = span.max(end.checked_next_multiple_of(alignment).unwrap_or(u32::MAX));
    let depth = 1 + members.iter().map(|member| member.ty.depth()).max().unwrap_or(0);
    let layout = OnceCell::from(Layout { members, size, alignment, depth });
    Type::Record(Rc::new(Record { name: name.into(), is_union: false, is_vector: false, layout }))
}
