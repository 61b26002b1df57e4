//! Reads and writes a scalar in an array of 32-bit words, which is all the memory that WGSL has.
//!
//! The code is the inside of an accessor, so it finds its index in `at` and its operands in `value` and `old`.

use super::code::Code;
use super::library::Library;
use super::storage::Array;
use super::syntax::{WORD_BYTES, narrowed, recast};
use crate::ir::Atomic;
use crate::types::Scalar;

/// A scalar at index `at` of an object. Each method gives statements that end by returning.
pub struct ScalarInArray<'a> {
    pub array: &'a Array,
    /// Where the object starts in the array.
    pub first_word: u32,
    /// The bytes that one step of the index stands for.
    pub granularity: u32,
    pub scalar: Scalar,
}

impl ScalarInArray<'_> {
    pub fn read(&self, library: &Library) -> String {
        if self.granularity == WORD_BYTES {
            return format!("return {};", self.as_scalar(Code::Primary(self.load("at"))));
        }
        let position = self.word_and_shift();
        let first_word = self.load("word");
        let second_word = self.if_across_words(format!("bits |= {} << (32u - shift);", self.load("word + 1")));
        let value = narrowed(library, self.as_scalar("bits".into()), self.scalar);
        format!("{position}var bits = {first_word} >> shift;\n{second_word}return {value};")
    }

    pub fn write(&self) -> String {
        let value = self.as_element("value".into());
        if self.granularity == WORD_BYTES {
            let word = self.word("at");
            return if self.array.atomic {
                format!("atomicStore(&{word}, {value});\nreturn;")
            } else {
                format!("{word} = {value};\nreturn;")
            };
        }
        let position = self.word_and_shift();
        let mask = u32::MAX >> self.spare_bits();
        let first_word = self.merge_bits("word", "<< shift");
        let second_word = self.if_across_words(self.merge_bits("word + 1", ">> (32u - shift)"));
        format!("{position}let mask = {mask:#x}u;\nlet bits = {value} & mask;\n{first_word}\n{second_word}return;")
    }

    /// Under a compare-and-swap, only one of many work-items gets on at a time. Here each takes the sum out, adds to
    /// it and puts it back, and carries on with whatever it then finds there. So work-items merge their values.
    pub fn add_to_sum(&self) -> String {
        let word = self.atomic_word();
        format!(
            "var bits = bitcast<u32>(value);\n\
             while bits != 0u {{\n    \
             let old = bitcast<f32>(atomicExchange(&{word}, 0u));\n    \
             bits = atomicExchange(&{word}, bitcast<u32>(old + bitcast<f32>(bits)));\n\
             }}\n\
             return;"
        )
    }

    /// `function` is WGSL's name for the operation. It is used where WGSL has it for this type.
    pub fn atomic(&self, operation: Atomic, function: &str) -> String {
        let is_recast = self.scalar != self.array.element;
        match operation {
            Atomic::CompareExchange => {
                // WGSL's exchange may fail for no reason, and OpenCL's may not.
                let or_differs = format!(" || {} != old", self.value_before_exchange());
                format!("loop {{\n    {}\n}}", self.try_exchange("value", &or_differs))
            }
            Atomic::Min if is_recast => self.exchange_loop("min(old, value)"),
            Atomic::Max if is_recast => self.exchange_loop("max(old, value)"),
            Atomic::Combine(_) if self.scalar.is_float() => self.exchange_loop("old + value"),
            Atomic::IncrementTo => self.exchange_loop("select(old + 1u, 0u, old >= value)"),
            Atomic::DecrementFrom => self.exchange_loop("select(old - 1u, value, old == 0u || old > value)"),
            _ => {
                let arguments = format!("&{}, {}", self.atomic_word(), self.as_element("value".into()));
                format!("return {};", self.as_scalar(Code::call(function, arguments)))
            }
        }
    }

    /// Replaces `old` by the formula `new`, and tries again if another work-item came between.
    fn exchange_loop(&self, new: &str) -> String {
        let old = self.as_scalar(Code::call("atomicLoad", format!("&{}", self.atomic_word())));
        format!("loop {{\n    let old = {old};\n    {}\n}}", self.try_exchange(new, ""))
    }

    /// `or_condition` continues the test under which it returns.
    fn try_exchange(&self, new: &str, or_condition: &str) -> String {
        let word = self.atomic_word();
        let old = self.as_element("old".into());
        let new = self.as_element(new.into());
        let before = self.value_before_exchange();
        format!(
            "let word = atomicCompareExchangeWeak(&{word}, {old}, {new});\n    \
             if word.exchanged{or_condition} {{ return {before}; }}"
        )
    }

    fn value_before_exchange(&self) -> Code {
        self.as_scalar("word.old_value".into())
    }

    /// The object's word at this index.
    fn word(&self, index: &str) -> String {
        match self.first_word {
            0 => format!("{}[{index}]", self.array.name),
            first => format!("{}[{first} + {index}]", self.array.name),
        }
    }

    fn atomic_word(&self) -> String {
        match WORD_BYTES / self.granularity {
            1 => self.word("at"),
            per_word => self.word(&format!("at / {per_word}")),
        }
    }

    fn load(&self, index: &str) -> String {
        let word = self.word(index);
        if self.array.atomic { format!("atomicLoad(&{word})") } else { word }
    }

    /// Declares the word in which the scalar starts, and the number of bits below it.
    fn word_and_shift(&self) -> String {
        let per_word = WORD_BYTES / self.granularity;
        format!("let word = at / {per_word};\nlet shift = u32(at % {per_word}) * {}u;\n", 8 * self.granularity)
    }

    /// Puts `bits` into a word, and leaves all outside `mask` as it is. `shift` moves both to their position.
    fn merge_bits(&self, index: &str, shift: &str) -> String {
        let word = self.word(index);
        if self.array.atomic {
            format!("atomicAnd(&{word}, ~((mask ^ bits) {shift})); atomicOr(&{word}, bits {shift});")
        } else {
            format!("{word} = ({word} & ~(mask {shift})) | (bits {shift});")
        }
    }

    /// A scalar that is wider than one step of the index may lie across two words.
    fn if_across_words(&self, code: String) -> String {
        if self.scalar.size() > self.granularity {
            format!("if shift > {}u {{ {code} }}\n", self.spare_bits())
        } else {
            String::new()
        }
    }

    /// The bits of a word that the scalar does not fill.
    fn spare_bits(&self) -> u32 {
        u32::BITS - 8 * self.scalar.size()
    }

    fn as_scalar(&self, element: Code) -> Code {
        recast(element, self.array.element, self.scalar, 1)
    }

    fn as_element(&self, scalar: Code) -> Code {
        recast(scalar, self.scalar, self.array.element, 1)
    }
}
