//! A module's resource variables, as the parameters of its kernels.

use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, GlobalVariable, Module, StorageAccess, TypeInner};
use ndrange_compiler::interface::{Resource, ResourceKind};
use ndrange_compiler::types::{Member, Scalar, Type};
use ndrange_values::{ResourceShape, StructMember};

use crate::types::{Result, Types, image_type, space_of};

/// A struct with more is given as bytes.
const MAX_MEMBERS: usize = 64;

/// The description of a resource, and the type of its parameter.
pub fn resource(module: &Module, global: &GlobalVariable, types: &mut Types) -> Result<(Resource, Type)> {
    let inner = &module.types[global.ty].inner;
    let kind = kind_of(global.space, inner);
    let ty = match kind {
        ResourceKind::NotTaken | ResourceKind::Texture => Type::Void,
        _ => types.named(global.ty)?,
    };
    let is_passed_by_value = matches!(kind, ResourceKind::Uniform | ResourceKind::Sampler) && ty.number().is_some();
    let parameter = if let Some(image) = image_type(inner) {
        Type::of_image(image)
    } else if is_passed_by_value {
        ty.clone()
    } else {
        Type::pointer(buffer_element(&ty), space_of(global.space), kind != ResourceKind::Storage)
    };
    let resource = Resource {
        declared: module.to_ctx().type_to_string(global.ty),
        slot: global.binding.map_or([0; 2], |binding| [binding.group, binding.binding]),
        kind,
        is_struct: matches!(ty.element(), Type::Record(_)),
        shape: shape_of(&ty),
        users: Vec::new(),
    };
    Ok((resource, parameter))
}

fn kind_of(space: AddressSpace, ty: &TypeInner) -> ResourceKind {
    match (space, ty) {
        (AddressSpace::Uniform, _) => ResourceKind::Uniform,
        (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => ResourceKind::Storage,
        (AddressSpace::Storage { .. }, _) => ResourceKind::ReadOnlyStorage,
        (_, TypeInner::Sampler { comparison: false }) => ResourceKind::Sampler,
        (_, TypeInner::Image { .. }) if image_type(ty).is_some() => ResourceKind::Texture,
        _ => ResourceKind::NotTaken,
    }
}

/// An array whose length the buffer decides. It is a whole resource, or the last member of one.
struct RuntimeArray<'a> {
    offset: u32,
    element: &'a Type,
}

fn runtime_array(ty: &Type) -> Option<RuntimeArray<'_>> {
    match ty {
        Type::Array(element, 0) => Some(RuntimeArray { offset: 0, element }),
        Type::Record(record) => {
            let Member { ty: Type::Array(element, 0), offset, .. } = record.members().last()? else { return None };
            Some(RuntimeArray { offset: *offset, element })
        }
        _ => None,
    }
}

/// The type in which a buffer's contents are counted.
fn buffer_element(ty: &Type) -> Type {
    if let Some(RuntimeArray { offset: 0, element }) = runtime_array(ty) {
        return element.clone();
    }
    match ty {
        Type::Array(element, _) => (**element).clone(),
        // A struct that is not one of many is counted number by number.
        Type::Record(_) => Type::Number(only_number(ty).unwrap_or(Scalar::UInt), 1),
        _ => ty.clone(),
    }
}

fn shape_of(ty: &Type) -> ResourceShape {
    let mut members = Vec::new();
    if add_members("", ty, 0, &mut members).is_none() {
        members.clear();
    }
    let only_number = only_number(ty);
    match runtime_array(ty) {
        Some(array) => ResourceShape { fixed_bytes: array.offset, stride: array.element.size(), only_number, members },
        None => ResourceShape { fixed_bytes: ty.size(), stride: 0, only_number, members },
    }
}

/// The type of all its numbers, if they have one.
fn only_number(ty: &Type) -> Option<Scalar> {
    let Type::Record(record) = ty.element() else { return ty.element().number().map(|(scalar, _)| scalar) };
    let (first, others) = record.members().split_first()?;
    let scalar = only_number(&first.ty)?;
    others.iter().all(|member| only_number(&member.ty) == Some(scalar)).then_some(scalar)
}

/// Lists the members at every depth. `None` if there are too many, or an array of structs is among them.
fn add_members(path: &str, ty: &Type, offset: u32, members: &mut Vec<StructMember>) -> Option<()> {
    if let Type::Record(record) = ty {
        let dot = if path.is_empty() { "" } else { "." };
        for member in record.members() {
            add_members(&format!("{path}{dot}{}", member.name), &member.ty, offset + member.offset, members)?;
        }
        return Some(());
    }
    let (scalar, lanes) = ty.element().number()?;
    let stride = ty.element().size();
    // An array of unknown length has the size 0.
    let count = if ty.size() == 0 { None } else { Some(ty.size() / stride) };
    members.push(StructMember { name: path.into(), scalar, offset, lanes, stride, count });
    (members.len() <= MAX_MEMBERS).then_some(())
}
