//! Where each object lives: in which WGSL array, and at which word of it.

use std::collections::BTreeMap;

use ndrange_gpu_work::Binding;
use ndrange_source::Line;
use ndrange_text::{grouped, joined};
use ndrange_values::{Argument, Bytes};

use super::names::Names;
use super::pointers::{Pointers, Usage};
use super::report::Location;
use super::setting::{DeviceLimits, Result, Setting, obstacle};
use super::syntax::{WORD_BYTES, scalar_type};
use crate::ir::{Handle, Program, Variable, constant_bytes};
use crate::types::{Scalar, Space};

/// WGSL promises no more than this.
const MAX_PRIVATE_BYTES: u64 = 8192;
/// WebGPU rounds each workgroup variable up to a multiple of this.
const LOCAL_ALIGNMENT: u64 = 16;
/// `runtime.wgsl` has three workgroup variables, through which a group votes and broadcasts.
const RUNTIME_LOCAL_BYTES: u64 = 3 * LOCAL_ALIGNMENT;
/// The report takes one storage buffer, and the constants may take one.
const RESERVED_STORAGE_BUFFERS: u64 = 2;
/// Binding 0 is the uniform, and binding 1 is the report.
const FIRST_ARRAY_BINDING: usize = 2;
/// Objects get made-up addresses at least so far apart, for pointers that are compared or subtracted.
pub const ADDRESS_GAP: u32 = 4096;

/// An array of words that the shader declares. It holds one object, or several if bindings are short.
pub struct Array {
    pub name: String,
    /// `Int`, `UInt` or `Float`.
    pub element: Scalar,
    pub atomic: bool,
    space: Space,
    writable: bool,
    words: u32,
    /// Empty where WGSL's zeros will do.
    contents: Vec<u8>,
    /// A buffer that is the whole array, and so need not be copied into `contents`.
    whole_buffer: Option<Bytes>,
    line: Line,
}

/// Where one object lies.
pub struct Placement {
    pub name: String,
    /// An index into `Storage::arrays`.
    pub array: usize,
    pub first_word: u32,
    pub bytes: u32,
    pub address: u32,
}

impl Placement {
    /// WGSL has no empty arrays, so an object takes one word at least.
    pub fn words(&self) -> u32 {
        self.bytes.div_ceil(WORD_BYTES).max(1)
    }
}

/// What an object holds when the kernel starts.
enum Contents<'a> {
    /// So many bytes of zeros.
    Zeros(u32),
    Buffer(&'a Bytes),
    Value(&'a [u8]),
}

impl Contents<'_> {
    fn size(&self) -> u32 {
        match self {
            Self::Zeros(bytes) => *bytes,
            Self::Buffer(bytes) => bytes.len() as u32,
            Self::Value(bytes) => bytes.len() as u32,
        }
    }
}

impl Array {
    /// It is empty, and suits an object that is used in this way.
    fn new(name: String, usage: &Usage) -> Self {
        // Neighbours may write parts of one word at the same time.
        let may_share_words = usage.written && usage.granularity < WORD_BYTES && usage.space != Space::Private;
        let atomic = usage.atomic || may_share_words;
        Self {
            name,
            element: element_for(usage, atomic),
            atomic,
            space: usage.space,
            writable: usage.written,
            words: 0,
            contents: Vec::new(),
            whole_buffer: None,
            line: usage.line,
        }
    }

    fn is_bound(&self) -> bool {
        matches!(self.space, Space::Global | Space::Constant)
    }

    /// Adds an object at its end.
    fn append(&mut self, words: u32, contents: Contents, is_shared: bool) {
        self.words = self.words.saturating_add(words);
        let bytes = match contents {
            Contents::Buffer(bytes) if !is_shared && !bytes.is_empty() && bytes.len() % WORD_BYTES as usize == 0 => {
                self.whole_buffer = Some(bytes.clone());
                return;
            }
            Contents::Buffer(bytes) => bytes.to_vec(),
            Contents::Value(bytes) => bytes.to_vec(),
            Contents::Zeros(_) => Vec::new(),
        };
        if self.is_bound() || !bytes.is_empty() {
            self.contents.extend(bytes);
            self.contents.resize(WORD_BYTES as usize * self.words as usize, 0);
        }
    }

    /// `binding` is used only if it is bound.
    fn declaration(&self, binding: usize) -> String {
        let Self { name, words, .. } = self;
        let scalar = scalar_type(self.element);
        let element = if self.atomic { format!("atomic<{scalar}>") } else { scalar.into() };
        match self.space {
            Space::Local => format!("var<workgroup> {name}: array<{element}, {words}>;"),
            Space::Private if self.contents.is_empty() => format!("var<private> {name}: array<{element}, {words}>;"),
            Space::Private => {
                let words = self.contents.chunks(WORD_BYTES as usize).map(bytemuck::pod_read_unaligned::<u32>);
                format!("var<private> {name} = array({});", joined(words.map(|word| format!("{word:#x}u")), ", "))
            }
            _ => {
                let access = if self.writable { "read_write" } else { "read" };
                format!("@group(0) @binding({binding}) var<storage, {access}> {name}: array<{element}>;")
            }
        }
    }
}

/// An object that is only ever used as one type of word keeps that type. WGSL has no atomic floats.
fn element_for(usage: &Usage, is_atomic: bool) -> Scalar {
    if let Some(&scalar) = usage.scalars.first()
        && usage.scalars.len() == 1
        && scalar.size() == WORD_BYTES
        && usage.granularity == WORD_BYTES
        && !(is_atomic && scalar.is_float())
    {
        return scalar;
    }
    Scalar::UInt
}

#[derive(Default)]
pub struct Storage {
    pub arrays: Vec<Array>,
    pub placements: BTreeMap<Handle<Variable>, Placement>,
    /// The array for the read-only objects that get no binding to themselves.
    shared_constants: Option<usize>,
    /// The same for objects that are written.
    shared_outputs: Option<usize>,
}

impl Storage {
    /// With `group_votes`, room is left for the workgroup variables of `runtime.wgsl`.
    pub fn new(
        program: &Program,
        pointers: &Pointers,
        setting: &Setting,
        group_votes: bool,
        names: &mut Names,
    ) -> Result<Self> {
        let parameters = &program.functions[setting.kernel].parameters;
        let argument_of = |object: Handle<Variable>| {
            parameters.iter().position(|&parameter| parameter == object).map(|index| &setting.arguments[index])
        };
        let is_buffer = |object| argument_of(object).and_then(Argument::buffer).is_some();
        let buffer_count = pointers.objects.keys().filter(|&&object| is_buffer(object)).count() as u64;
        let has_other_outputs =
            pointers.objects.iter().any(|(&object, usage)| usage.space == Space::Global && !is_buffer(object));
        let lacks_bindings =
            buffer_count + u64::from(has_other_outputs) + RESERVED_STORAGE_BUFFERS > setting.limits.storage_buffers;
        let constants = constant_bytes(program, &program.constants);
        let mut limits = setting.limits;
        if group_votes {
            limits.local_bytes = limits.local_bytes.saturating_sub(RUNTIME_LOCAL_BYTES);
        }

        let mut storage = Self::default();
        let mut address = ADDRESS_GAP;
        for (&object, usage) in &pointers.objects {
            let variable = &program.variables[object];
            let contents = match argument_of(object) {
                Some(Argument::Buffer(bytes) | Argument::Image(bytes, _)) => Contents::Buffer(bytes),
                Some(Argument::Value(bytes)) => Contents::Value(bytes),
                Some(Argument::Local(bytes)) => Contents::Zeros(*bytes),
                None => match constants.get(&object) {
                    Some(Some(bytes)) => Contents::Value(bytes),
                    Some(None) => return obstacle(usage.line, "WGSL cannot hold this constant's value"),
                    None => Contents::Zeros(variable.qualified.ty.size()),
                },
            };
            let bytes = contents.size();
            let name = names.fresh(&variable.name);
            let wanted = Array::new(name.clone(), usage);
            let is_shared = wanted.is_bound() && (lacks_bindings || !is_buffer(object));
            let array =
                if is_shared { storage.shared_array(wanted, names) } else { storage.new_array(wanted, &contents) };

            let placement = Placement { name, array, first_word: storage.arrays[array].words, bytes, address };
            storage.arrays[array].append(placement.words(), contents, is_shared);
            storage.placements.insert(object, placement);
            address = address.wrapping_add(bytes / ADDRESS_GAP * ADDRESS_GAP).wrapping_add(2 * ADDRESS_GAP);
            storage.check_limits(usage.line, limits)?;
        }
        Ok(storage)
    }

    fn new_array(&mut self, mut array: Array, contents: &Contents) -> usize {
        // The first contents of a private array are written into its declaration, as words.
        if array.space == Space::Private && matches!(contents, Contents::Value([_, ..])) {
            array.element = Scalar::UInt;
        }
        self.arrays.push(array);
        self.arrays.len() - 1
    }

    /// The shared array that takes the place of `wanted`.
    fn shared_array(&mut self, wanted: Array, names: &mut Names) -> usize {
        let shared = if wanted.writable { &mut self.shared_outputs } else { &mut self.shared_constants };
        if let Some(index) = *shared {
            self.arrays[index].atomic |= wanted.atomic;
            return index;
        }
        let index = *shared.insert(self.arrays.len());
        let name = names.fresh(if wanted.writable { "outputs" } else { "constants" });
        self.arrays.push(Array { name, element: Scalar::UInt, ..wanted });
        index
    }

    fn check_limits(&self, line: Line, limits: DeviceLimits) -> Result<()> {
        let mut local_bytes = 0;
        let mut private_bytes = 0;
        let mut largest_buffer = 0;
        for array in &self.arrays {
            let bytes = u64::from(WORD_BYTES) * u64::from(array.words);
            match array.space {
                Space::Local => local_bytes += bytes.next_multiple_of(LOCAL_ALIGNMENT),
                Space::Private => private_bytes += bytes,
                Space::Global | Space::Constant => largest_buffer = largest_buffer.max(bytes),
                Space::Generic => {}
            }
        }
        check_limit(line, "local memory", local_bytes, limits.local_bytes)?;
        check_limit(line, "private memory", private_bytes, MAX_PRIVATE_BYTES)?;
        check_limit(line, "one buffer", largest_buffer, limits.buffer_bytes)
    }

    /// Each with its line in the source.
    pub fn declarations(&self) -> Vec<(Line, String)> {
        let mut declarations = Vec::new();
        let mut binding = FIRST_ARRAY_BINDING;
        for array in &self.arrays {
            declarations.push((array.line, array.declaration(binding)));
            if array.is_bound() {
                binding += 1;
            }
        }
        declarations
    }

    /// `None` for an object that is in no binding.
    pub fn location(&self, object: Handle<Variable>) -> Option<Location> {
        let placement = self.placements.get(&object)?;
        let array = &self.arrays[placement.array];
        if !array.is_bound() {
            return None;
        }
        let bound_before = self.arrays[..placement.array].iter().filter(|array| array.is_bound()).count();
        let start = WORD_BYTES as usize * placement.first_word as usize;
        // A program's first binding is its report.
        let binding = 1 + bound_before;
        Some(Location { binding, bytes: start..start + placement.bytes as usize, writable: array.writable })
    }

    pub fn into_bindings(self) -> impl Iterator<Item = Binding> {
        self.arrays.into_iter().filter(Array::is_bound).map(|array| Binding {
            bytes: array.whole_buffer.unwrap_or_else(|| array.contents.into()),
            writable: array.writable,
        })
    }
}

fn check_limit(line: Line, memory: &str, bytes: u64, limit: u64) -> Result<()> {
    if bytes > limit {
        let reason = format!("This needs {} bytes of {memory}, and the GPU offers {}", grouped(bytes), grouped(limit));
        return obstacle(line, reason);
    }
    Ok(())
}
