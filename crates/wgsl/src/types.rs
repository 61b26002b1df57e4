//! WGSL's types as the IR's, in WGSL's layout. A `bool` is an int that is 0 or 1, and a matrix is an array of columns.

use std::cell::OnceCell;
use std::rc::Rc;

use naga::common::wgsl::ToWgsl;
use naga::proc::IndexableLength;
use naga::{AddressSpace, ScalarKind, StorageAccess, TypeInner};
use ndrange_compiler::types::{Identity, Layout, Member, Record, Scalar, Space, Type};
use ndrange_compiler::{Diagnostic, Span};
use ndrange_values::{ImageFormat, ImageType};
use rustc_hash::FxHashMap;

use crate::limits::{MAX_PARTS, past_limit};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// Every scalar here has this size.
pub const WORD_BYTES: u32 = 4;
/// WGSL itself promises no more.
const MAX_TYPE_DEPTH: u32 = 15;
const MAX_TYPE_BYTES: u32 = 256 << 20;

const TEXTURE_NOT_TAKEN: &str = "Of the textures, NDRange Lab takes texture_2d, and texture_storage_2d with red, \
    green, blue and alpha in that order.";

#[derive(Clone)]
struct Converted {
    ty: Type,
    /// The number of its members, at every depth.
    parts: usize,
}

pub struct Types<'a> {
    module: &'a naga::Module,
    /// A type that cannot be converted is an error only where it is used.
    converted: FxHashMap<naga::Handle<naga::Type>, Result<Converted>>,
    /// What has been counted towards `MAX_PARTS`.
    parts_so_far: usize,
    /// The part of the source that is being lowered, which an error points to.
    pub span: Span,
}

pub fn refuse_extension<T>(span: Span) -> Result<T> {
    span.unsupported("NDRange Lab does not take subgroups, nor WGSL's other extensions.")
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

/// A pointer as `pointer_into` gives it, and any other type as it is.
pub fn as_untyped_pointer(ty: &Type) -> Type {
    match ty.target() {
        Some(pointee) => pointer_into(pointee.space),
        None => ty.clone(),
    }
}

/// `None` for all but the textures that this page takes.
pub fn image_type(inner: &TypeInner) -> Option<ImageType> {
    let TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class } = *inner else { return None };
    match class {
        naga::ImageClass::Sampled { kind, multi: false } => {
            let texel = match kind {
                ScalarKind::Float => Scalar::Float,
                ScalarKind::Sint => Scalar::Int,
                _ => Scalar::UInt,
            };
            Some(ImageType { reads: true, writes: false, texel: Some(texel), format: None })
        }
        naga::ImageClass::Storage { format, access } => {
            let format = ImageFormat::named(format.to_wgsl())?;
            let reads = access.contains(StorageAccess::LOAD);
            let writes = access.contains(StorageAccess::STORE);
            Some(ImageType { reads, writes, texel: Some(format.texel()), format: Some(format) })
        }
        _ => None,
    }
}

/// Of a member, an element or a lane.
pub fn type_of_part(whole: &Type, index: u32) -> Type {
    match whole {
        Type::Record(record) => record.members()[index as usize].ty.clone(),
        Type::Array(element, _) => (**element).clone(),
        Type::Number(scalar, _) => Type::Number(*scalar, 1),
        _ => unreachable!("naga lets nothing else be indexed"),
    }
}

/// The bytes before a member, an element or a lane.
pub fn offset_of_part(whole: &Type, index: u32) -> u32 {
    match whole {
        Type::Record(record) => record.members()[index as usize].offset,
        _ => index.saturating_mul(type_of_part(whole, index).size()),
    }
}

/// The IR gives a `vec3` the size of a `vec4`, but in WGSL something else may follow its third lane.
pub fn unpadded_size(ty: &Type) -> u32 {
    ty.number().map_or(ty.size(), |(_, lanes)| WORD_BYTES * u32::from(lanes))
}

impl<'a> Types<'a> {
    pub fn new(module: &'a naga::Module) -> Self {
        let mut types = Self { module, converted: FxHashMap::default(), parts_so_far: 0, span: Span::default() };
        // A type comes after its parts, so this order needs no recursion.
        for (handle, declared) in module.types.iter() {
            let converted = types.convert(&declared.inner, declared.name.as_deref());
            types.converted.insert(handle, converted);
        }
        types
    }

    /// Fails once the shader has had too many.
    pub fn count_parts(&mut self, parts: usize) -> Result<()> {
        self.parts_so_far = self.parts_so_far.saturating_add(parts);
        if self.parts_so_far > MAX_PARTS {
            return Err(past_limit(self.span, "The shader's structs and constants are past NDRange Lab's limit."));
        }
        Ok(())
    }

    /// One of the types that the module lists.
    pub fn named(&mut self, handle: naga::Handle<naga::Type>) -> Result<Type> {
        self.use_here(self.converted[&handle].clone())
    }

    /// The type that naga found for an expression.
    pub fn resolved(&mut self, resolution: &naga::proc::TypeResolution) -> Result<Type> {
        match resolution.handle() {
            Some(handle) => self.named(handle),
            None => self.use_here(self.convert(resolution.inner_with(&self.module.types), None)),
        }
    }

    fn use_here(&mut self, converted: Result<Converted>) -> Result<Type> {
        let Converted { ty, parts } = converted.map_err(|error| Diagnostic { span: self.span, ..error })?;
        self.count_parts(parts)?;
        Ok(ty)
    }

    pub fn scalar(&self, scalar: naga::Scalar) -> Result<Scalar> {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) | (ScalarKind::Sint, 4) => Ok(Scalar::Int),
            (ScalarKind::Uint, 4) => Ok(Scalar::UInt),
            (ScalarKind::Float, 4) => Ok(Scalar::Float),
            _ => self.span.unsupported("NDRange Lab takes only WGSL's numbers of 32 bits."),
        }
    }

    fn convert(&self, inner: &TypeInner, name: Option<&str>) -> Result<Converted> {
        let mut parts = 0usize;
        let mut part = |handle| {
            let part = self.converted[&handle].clone()?;
            parts = parts.saturating_add(part.parts).saturating_add(1);
            Result::Ok(part.ty)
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
            TypeInner::Struct { ref members, span: size } => {
                let mut typed_members = Vec::new();
                for member in members {
                    typed_members.push((member, part(member.ty)?));
                }
                record(name.unwrap_or_default(), &typed_members, size)
            }
            TypeInner::Sampler { comparison: false } => Type::UINT,
            TypeInner::Image { .. } if image_type(inner).is_some() => pointer_into(Space::Global),
            _ => return self.span.unsupported(TEXTURE_NOT_TAKEN),
        };
        if ty.depth() > MAX_TYPE_DEPTH || ty.size() > MAX_TYPE_BYTES {
            return Err(past_limit(self.span, "This type is past NDRange Lab's limits of 15 levels and 256 MiB."));
        }
        Ok(Converted { ty, parts })
    }
}

fn record(name: &str, declared: &[(&naga::StructMember, Type)], declared_size: u32) -> Type {
    let mut members = Vec::new();
    let mut end = 0u32;
    let mut alignment = WORD_BYTES;
    for (member, ty) in declared {
        // naga gives a bool one byte, and here it takes four. The host never sees one, so later members may move.
        let offset = member.offset.max(end.checked_next_multiple_of(ty.alignment()).unwrap_or(u32::MAX));
        end = offset.saturating_add(unpadded_size(ty));
        alignment = alignment.max(ty.alignment());
        members.push(Member {
            name: member.name.as_deref().unwrap_or_default().into(),
            ty: ty.clone(),
            offset,
            identity: Identity::Plain,
            is_mutable: false,
        });
    }
    let size = declared_size.max(end.checked_next_multiple_of(alignment).unwrap_or(u32::MAX));
    let depth = 1 + members.iter().map(|member| member.ty.depth()).max().unwrap_or(0);
    let layout = OnceCell::from(Layout { members, size, alignment, depth });
    Type::Record(Rc::new(Record { name: name.into(), is_union: false, is_vector: false, layout }))
}
