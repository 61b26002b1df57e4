//! The host's own arrays: those of C and NumPy, a `std::vector`, and JavaScript's typed arrays.

use std::rc::Rc;

use ndrange_values::Scalar;

use super::language::HostLanguage;
use super::operators::operation;
use super::value::{Array, Content, Value};

/// Arrays of arrays could double in size with each statement.
const MOST_NUMBERS: usize = 1 << 16;
const MOST_AXES: usize = 4;

impl From<Array> for Value {
    fn from(array: Array) -> Self {
        Content::Array(array).into()
    }
}

impl Array {
    /// `None` if a side is known to be no size.
    pub fn of_shape(shape: Vec<Value>) -> Option<Self> {
        let is_size = |side: &Value| side.is_unknown() || side.as_index().is_some();
        shape.iter().all(is_size).then_some(Self { shape, scalar: None, numbers: None })
    }

    pub fn of_parts(parts: &[Value]) -> Self {
        let is_certain = parts.iter().all(|part| part.assumed.is_empty());
        let numbers: Option<Rc<[f64]>> = parts.iter().map(Value::real).collect();
        Self {
            shape: vec![Value::whole(Scalar::Long, parts.len() as u64)],
            scalar: parts.iter().filter_map(|part| Some(part.number()?.0)).max(),
            numbers: numbers.filter(|_| is_certain),
        }
    }

    /// `None` unless all rows have one shape.
    pub fn of_rows(rows: &[Value]) -> Option<Self> {
        let rows: Vec<Self> = rows.iter().map(Self::of_value).collect::<Option<_>>()?;
        let first = rows.first()?;
        if first.shape.len() == MOST_AXES || rows.iter().any(|row| row.shape != first.shape) {
            return None;
        }
        let row_length = first.count().as_index()?;
        let mut numbers = Vec::new();
        for row in rows.iter().take(MOST_NUMBERS / row_length.max(1)) {
            numbers.extend_from_slice(row.numbers.as_deref().unwrap_or_default());
        }
        Some(Self {
            shape: [&[Value::whole(Scalar::Long, rows.len() as u64)], &first.shape[..]].concat(),
            scalar: rows.iter().filter_map(|row| row.scalar).max(),
            numbers: (Some(numbers.len()) == rows.len().checked_mul(row_length)).then(|| numbers.into()),
        })
    }

    /// A short list counts as an array too.
    pub fn of_value(value: &Value) -> Option<Self> {
        match &value.content {
            Content::Array(array) if value.assumed.is_empty() => Some(array.clone()),
            Content::Array(array) => Some(array.changed()),
            Content::List(_) => Some(Self::of_parts(&value.parts())),
            _ => None,
        }
    }

    /// C fills the rest of an initialized array with zeros.
    pub fn initialized(self, given: &Value) -> Self {
        let Some(Self { shape, numbers: Some(numbers), .. }) = Self::of_value(given) else { return self };
        let Some(count @ ..=MOST_NUMBERS) = self.count().as_index() else { return self };
        let rows_are_whole =
            shape.len() == 1 || shape[1..].iter().map(Value::real).eq(self.shape[1..].iter().map(Value::real));
        if !rows_are_whole || numbers.len() > count {
            return self;
        }
        let mut numbers = numbers.to_vec();
        numbers.resize(count, 0.0);
        Self { numbers: Some(numbers.into()), ..self }
    }

    pub fn filled_with(self, number: Option<f64>) -> Self {
        Self { numbers: number.map(|number| [number].into()), ..self }
    }

    /// With 0, 1, 2, …
    pub fn counting(self) -> Self {
        let count = self.count().as_index().filter(|&count| count <= MOST_NUMBERS);
        Self { numbers: count.map(|count| (0..count).map(|index| index as f64).collect()), ..self }
    }

    pub fn of_type(self, scalar: Option<Scalar>) -> Self {
        let drops_fractions = scalar.is_some_and(|scalar| !scalar.is_float());
        let numbers = match self.numbers {
            Some(numbers) if drops_fractions => Some(numbers.iter().map(|number| number.trunc()).collect()),
            numbers => numbers,
        };
        Self { scalar, numbers, ..self }
    }

    /// After something that was not followed has been written into it.
    pub fn changed(&self) -> Self {
        Self { numbers: None, ..self.clone() }
    }

    pub fn count(&self) -> Value {
        let times = |product: Value, side: Value| operation("*", &product, &side, HostLanguage::C);
        self.shape.iter().cloned().reduce(times).unwrap_or_else(Value::nameless)
    }

    pub fn bytes(&self) -> Option<Value> {
        let size = Value::whole(Scalar::ULong, self.scalar?.size().into());
        Some(operation("*", &self.count(), &size, HostLanguage::C))
    }
}

/// The type of a name such as `np.float32`, `'int32'` or `Uint8Array`.
pub fn element_type(written: &str) -> Option<Scalar> {
    let name = written.trim_matches(['"', '\'']).rsplit('.').next()?.to_ascii_lowercase();
    Some(match name.trim_end_matches("array").trim_end_matches("clamped") {
        "float32" | "f4" | "f" | "single" => Scalar::Float,
        "float64" | "f8" | "double" => Scalar::Double,
        "int8" => Scalar::Char,
        "uint8" => Scalar::UChar,
        "int16" => Scalar::Short,
        "uint16" => Scalar::UShort,
        "int32" | "i4" | "intc" => Scalar::Int,
        "uint32" | "u4" => Scalar::UInt,
        "int64" | "i8" => Scalar::Long,
        "uint64" | "u8" => Scalar::ULong,
        _ => return None,
    })
}
