//! Where each object lives: in which WGSL array, and at which word of it.

use std::collections::BTreeMap;

use ndrange_gpu_work::Binding;
use ndrange_source::Line;
use ndrange_text::{grouped, joined};
use ndrange_values::{Argument, Bytes};

use super::names::Names;
use super::pointers::{Pointers, Usage};
use super::report::Location;
use super::setting::{Result, Setting, obstacle};
use super::syntax::scalar_type;
use crate::ir::{Handle, Program, Variable, constant_bytes};
use crate::types::{Scalar, Space};

/// All that WGSL promises.
const MAX_PRIVATE_BYTES: u64 = 8192;
/// What the budget of a loop with a barrier keeps in local memory.
const VOTE_BYTES: u64 = 48;
/// Objects get made-up addresses with such gaps, for pointers that are compared or subtracted.
pub const SPACING: u32 = 4096;

pub struct Array {
    pub name: String,
    /// `Int`, `UInt` or `Float`.
    pub cell: Scalar,
    pub atomic: bool,
    space: Space,
    writable: bool,
    words: u32,
    /// Empty where WGSL's zeros will do.
    contents: Vec<u8>,
    /// A buffer that is the whole array, and so need not be copied into `contents`.
    whole: Option<Bytes>,
    line: Line,
}

pub struct Home {
    pub name: String,
    pub array: usize,
    pub first_word: u32,
    pub bytes: u32,
    pub address: u32,
}

pub struct Storage {
    pub arrays: Vec<Array>,
    pub homes: BTreeMap<Handle<Variable>, Home>,
}

impl Array {
    fn new(name: String, usage: &Usage) -> Self {
        let only =
            usage.scalars.first().filter(|only| usage.scalars.len() == 1 && only.size() == 4 && usage.grain == 4);
        // Neighbours may write parts of one word at the same time.
        let atomic = usage.atomic || (usage.written && usage.grain < 4 && usage.space != Space::Private);
        let cell = only.copied().filter(|only| !(atomic && only.is_float())).unwrap_or(Scalar::UInt);
        let space = usage.space;
        let writable = usage.written;
        let line = usage.line;
        Self { name, cell, atomic, space, writable, words: 0, contents: Vec::new(), whole: None, line }
    }

    fn is_bound(&self) -> bool {
        matches!(self.space, Space::Global | Space::Constant)
    }
}

impl Storage {
    pub fn new(
        program: &Program,
        pointers: &Pointers,
        setting: &Setting,
        votes: bool,
        names: &mut Names,
    ) -> Result<Self> {
        let parameters = &program.functions[setting.kernel].parameters;
        let argument = |object| parameters.iter().position(|&own| own == object).map(|place| &setting.arguments[place]);
        let is_buffer = |object| argument(object).and_then(Argument::buffer).is_some();
        // The report takes one binding, and the constants may take one.
        let buffers = pointers.objects.keys().filter(|&&object| is_buffer(object)).count() as u64;
        let must_share = buffers + 2 > setting.limits.storage_buffers;
        let constants = constant_bytes(program, &program.constants);

        let mut storage = Self { arrays: Vec::new(), homes: BTreeMap::new() };
        let mut shared = [None; 2];
        let mut address = SPACING;
        for (&object, usage) in &pointers.objects {
            let variable = &program.variables[object];
            let whole = match argument(object) {
                Some(Argument::Buffer(bytes) | Argument::Image(bytes, _))
                    if !must_share && !bytes.is_empty() && bytes.len() % 4 == 0 =>
                {
                    Some(bytes)
                }
                _ => None,
            };
            let (bytes, contents) = match (argument(object), constants.get(&object)) {
                (Some(Argument::Buffer(bytes) | Argument::Image(bytes, _)), _) => {
                    (bytes.len() as u32, if whole.is_some() { Vec::new() } else { bytes.to_vec() })
                }
                (Some(Argument::Value(bytes)), _) | (_, Some(Some(bytes))) => (bytes.len() as u32, bytes.clone()),
                (Some(Argument::Local(bytes)), _) => (*bytes, Vec::new()),
                (_, Some(None)) => return obstacle(usage.line, "WGSL cannot hold this constant's value"),
                _ => (variable.of.ty.size(), Vec::new()),
            };
            let name = names.fresh(&variable.name);
            let own = Array::new(name.clone(), usage);
            let array = if own.is_bound() && (must_share || !is_buffer(object)) {
                let array = *shared[usize::from(usage.written)].get_or_insert_with(|| {
                    let name = names.fresh(if usage.written { "outputs" } else { "constants" });
                    storage.arrays.push(Array { name, cell: Scalar::UInt, ..Array::new(String::new(), usage) });
                    storage.arrays.len() - 1
                });
                storage.arrays[array].atomic |= own.atomic;
                array
            } else {
                let is_preset = own.space == Space::Private && !contents.is_empty();
                storage.arrays.push(Array { cell: if is_preset { Scalar::UInt } else { own.cell }, ..own });
                storage.arrays.len() - 1
            };
            let holder = &mut storage.arrays[array];
            storage.homes.insert(object, Home { name, array, first_word: holder.words, bytes, address });
            holder.words = holder.words.saturating_add(bytes.div_ceil(4).max(1));
            holder.whole = whole.cloned();
            if whole.is_none() && (holder.is_bound() || !contents.is_empty()) {
                holder.contents.extend(contents);
                holder.contents.resize(4 * holder.words as usize, 0);
            }
            address = address.wrapping_add(bytes / SPACING * SPACING).wrapping_add(2 * SPACING);
            storage.check_room(usage.line, setting, votes)?;
        }
        Ok(storage)
    }

    fn check_room(&self, line: Line, Setting { limits, .. }: &Setting, votes: bool) -> Result<()> {
        let sizes = |spaces: &'static [Space]| {
            self.arrays.iter().filter(|array| spaces.contains(&array.space)).map(|array| 4 * u64::from(array.words))
        };
        // WebGPU rounds each workgroup variable up to 16 bytes.
        let local: u64 = sizes(&[Space::Local]).map(|bytes| bytes.next_multiple_of(16)).sum();
        let largest = sizes(&[Space::Global, Space::Constant]).max().unwrap_or(0);
        let needs = [
            ("local memory", local, limits.local_bytes.saturating_sub(if votes { VOTE_BYTES } else { 0 })),
            ("private memory", sizes(&[Space::Private]).sum(), MAX_PRIVATE_BYTES),
            ("one buffer", largest, limits.buffer_bytes),
        ];
        match needs.into_iter().find(|(_, bytes, limit)| bytes > limit) {
            Some((what, bytes, limit)) => obstacle(
                line,
                format!("This needs {} bytes of {what}, and the GPU offers {}", grouped(bytes), grouped(limit)),
            ),
            None => Ok(()),
        }
    }

    /// Each with its line in the source. Bindings count from 2.
    pub fn declarations(&self) -> impl Iterator<Item = (Line, String)> {
        let mut binding = 1;
        self.arrays.iter().map(move |array| {
            let Array { name, words, .. } = array;
            let cell = scalar_type(array.cell);
            let cell = if array.atomic { format!("atomic<{cell}>") } else { cell.into() };
            let text = match array.space {
                Space::Local => format!("var<workgroup> {name}: array<{cell}, {words}>;"),
                Space::Private if array.contents.is_empty() => format!("var<private> {name}: array<{cell}, {words}>;"),
                Space::Private => {
                    let word = |bytes| format!("{:#x}u", bytemuck::pod_read_unaligned::<u32>(bytes));
                    format!("var<private> {name} = array({});", joined(array.contents.chunks(4).map(word), ", "))
                }
                _ => {
                    binding += 1;
                    let access = if array.writable { "read_write" } else { "read" };
                    format!("@group(0) @binding({binding}) var<storage, {access}> {name}: array<{cell}>;")
                }
            };
            (array.line, text)
        })
    }

    /// `None` for an object that is in no binding.
    pub fn location(&self, object: Handle<Variable>) -> Option<Location> {
        let home = self.homes.get(&object)?;
        let array = &self.arrays[home.array];
        let start = 4 * home.first_word as usize;
        let binding = 1 + self.arrays[..home.array].iter().filter(|array| array.is_bound()).count();
        array.is_bound().then_some(Location {
            binding,
            bytes: start..start + home.bytes as usize,
            writable: array.writable,
        })
    }

    pub fn into_bindings(self) -> impl Iterator<Item = Binding> {
        let bound = self.arrays.into_iter().filter(Array::is_bound);
        bound.map(|array| Binding {
            bytes: array.whole.unwrap_or_else(|| array.contents.into()),
            writable: array.writable,
        })
    }
}
