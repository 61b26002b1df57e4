//! Random CUDA programs with no undefined behaviour, and no result that a compiler may choose.
//!
//! Integer arithmetic is unsigned or too small to overflow, indices and shift counts are masked, and no expression
//! has an effect. Doubles take only the operations that are rounded exactly. Floats hold only what needs no rounding.
//! A change here changes every program, so record them again with `scripts/record-cuda-programs`.

/// How many programs have their results stored.
pub const RECORDED_PROGRAMS: u64 = 1000;

const INTEGERS: [&str; 13] = [
    "bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "size_t",
];

/// What every program may use. `FIRST` and `SECOND` become integer types.
const LIBRARY: &str = "typedef unsigned long long u64;
enum Way { LEFT = -2, RIGHT = 5 };
__device__ int whole(double x) { return x > -2e9 && x < 2e9 ? (int)x : 7; }
__device__ long long wide(double x) { return x > -9e18 && x < 9e18 ? (long long)x : 9; }
__device__ long long bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
__device__ int kind(bool) { return 1; } __device__ int kind(char) { return 2; } __device__ int kind(int) { return 3; }
__device__ int kind(unsigned) { return 4; } __device__ int kind(long) { return 5; } __device__ int kind(long long) { return 6; }
__device__ int kind(unsigned long) { return 7; } __device__ int kind(u64) { return 8; } __device__ int kind(double) { return 9; }
template <class U> __device__ U &larger(U &a, U &b) { return a > b ? a : b; }
template <class U> __device__ void exchange(U &a, U &b) { U old = a; a = b; b = old; }
template <int N, class U> __device__ U turned(U x) { return (U)((u64)x >> N ^ (u64)x << (64 - N)); }
template <> __device__ short turned<3>(short x) { return ~x; }
template <class U, class V> __device__ auto either(U a, V b, bool first = true) { return first ? a : b; }
struct Pair {
    FIRST a; SECOND b = 3;
    __device__ Pair(u64 x = 1) : a(x) {}
    __device__ Pair(u64 x, u64 y) : a(x), b(y) {}
    __device__ Pair(const Pair &other) : a(other.a), b(other.b ^ 1) {}
    __device__ Pair operator+(const Pair &other) const { return Pair((u64)a + other.b, (u64)b - other.a); }
    __device__ Pair &operator^=(u64 x) { a ^= x; b ^= x >> 7; return *this; }
    __device__ bool operator<(Pair other) const { return b < other.b; }
    __device__ auto mixed() const { return a ^ b; }
    __device__ SECOND &second() { return b; }
};
template <class U> struct View { char tag; U *at; __device__ U &operator[](unsigned index) const { return at[index & 3]; } };
";

struct Generator {
    random: fastrand::Rng,
    /// How many helpers may be called.
    helpers: u32,
}

impl Generator {
    /// It draws 32 bits, so that the programs are the same on every machine.
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.u32(..options.len() as u32) as usize]
    }

    fn variable(&mut self, letter: char) -> String {
        format!("{letter}{}", self.random.u8(..4))
    }

    fn place(&mut self, depth: u32) -> String {
        match self.random.u8(..9) {
            0 => format!("view[{}]", self.integer(depth)),
            1 => format!("rows[{} & 1][{} & 3]", self.integer(depth), self.integer(0)),
            2 => self.pick(&["pair.a", "pair.b", "pair.second()"]).into(),
            3 => format!("larger(p[{} & 3], p[1])", self.integer(0)),
            _ => self.variable('v'),
        }
    }

    fn integer_literal(&mut self) -> String {
        let value = self.random.u64(..) >> self.random.u32(1..64);
        match self.random.u8(..6) {
            0 => format!("{value:#x}{}", self.pick(&["", "u", "l", "ll"])),
            1 => format!("(-{value})"),
            2 => self.pick(&["'a'", "'\\xf0'", "true", "LEFT", "RIGHT"]).into(),
            _ => format!("{value}{}", self.pick(&["", "", "u", "ul", "ll", "ull"])),
        }
    }

    fn integer(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.random.u8(..4) > 0 { self.variable('v') } else { self.integer_literal() };
        }
        if self.random.u8(..4) == 0 {
            return self.integer_of_another_kind(depth - 1);
        }
        let [a, b] = [(); 2].map(|()| self.integer(depth - 1));
        let ty = self.pick(&INTEGERS);
        match self.random.u8(..15) {
            0 => format!("((unsigned){a} {} (int){b})", self.pick(&["+", "-", "*"])),
            1 | 2 => format!("(({}){a} {} {b})", self.pick(&["u64", "size_t"]), self.pick(&["+", "-", "*"])),
            3 => format!("((long long)(int){a} {} (int){b})", self.pick(&["+", "-", "*"])),
            4 | 5 => format!("({a} {} {b})", self.pick(&["&", "|", "^", "^"])),
            6 => format!("({a} {} {b})", self.pick(&["<", ">=", "==", "!=", "&&", "||"])),
            7 => format!("({a} {} (({b} & {}) + 1))", self.pick(&["/", "%"]), self.pick(&["255", "0xffffffffff"])),
            8 => format!("({a} >> ({b} & 31))"),
            9 => format!("(({}){a} {} ({b} & 63))", self.pick(&["u64", "size_t"]), self.pick(&["<<", ">>"])),
            10 => format!("static_cast<{ty}>({}{a})", self.pick(&["", "~", "!", "+"])),
            11 => format!("({} ? {a} : {b})", self.integer(depth - 1)),
            12 => format!("{}(({ty}){a}, ({ty}){b})", self.pick(&["min", "max", "umin", "llmax", "ullmin"])),
            13 => format!("{}({a}, {b})", self.pick(&["__mulhi", "__umul64hi", "__mul64hi", "__umul24", "either"])),
            _ => format!("(Pair({a}, {b}) + pair).mixed()"),
        }
    }

    /// An integer that comes from a type, a double, a pointer or a struct.
    fn integer_of_another_kind(&mut self, depth: u32) -> String {
        match self.random.u8(..10) {
            0 => format!("{}({})", self.pick(&["kind", "type_code", "sizeof"]), self.integer(depth)),
            1 => format!("{}({})", self.pick(&["__popcll", "__clzll", "__ffsll", "__clz"]), self.integer(depth)),
            2 => format!("turned<{}>(+{})", self.pick(&["3", "17", "40"]), self.integer(depth)),
            3 | 4 => format!("{}({})", self.pick(&["whole", "wide", "bits"]), self.double(depth)),
            5 => format!("({} {} {})", self.double(depth), self.pick(&["<", ">=", "!="]), self.double(depth)),
            6 => format!("(rows[{} & 1] - view.at)", self.integer(depth)),
            7 => format!("(pair < {})", self.integer(depth)),
            8 => format!("turned<3, short>({})", self.integer(depth)),
            _ => self.place(depth),
        }
    }

    fn double(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.random.u8(..4) {
                0 => format!("{}.{}e{}", self.random.u8(..10), self.random.u32(..), self.random.i8(-9..12)),
                _ => self.variable('d'),
            };
        }
        let a = self.double(depth - 1);
        match self.random.u8(..9) {
            0..3 => format!("({a} {} {})", self.pick(&["+", "-", "*", "/"]), self.double(depth - 1)),
            3 => format!("({a} {} {})", self.pick(&["+", "-", "*"]), self.integer(depth - 1)),
            4 => format!("(double){}", self.integer(depth)),
            5 => format!("{}({a})", self.pick(&["- ", "fabs", "floor", "ceil", "trunc", "rint"])),
            6 => format!("sqrt(fabs({a}))"),
            7 => format!("either({a}, {}, {})", self.integer(depth - 1), self.integer(depth - 1)),
            _ => format!("((short){} * 0.25f + (signed char){} + {a})", self.integer(depth - 1), self.integer(0)),
        }
    }

    /// Barriers stand only where every thread of the block gets to.
    fn statements(&mut self, depth: u32, uniform: bool) -> String {
        (0..self.random.u8(2..5)).map(|_| self.statement(depth, uniform) + "\n").collect()
    }

    fn statement(&mut self, depth: u32, uniform: bool) -> String {
        if depth == 0 || self.random.u8(..3) > 0 {
            return self.plain_statement(uniform);
        }
        let value = self.integer(2);
        let body = self.statements(depth - 1, false);
        match self.random.u8(..4) {
            0 => format!("if ({value}) {{ {body} }} else {{ {} }}", self.plain_statement(false)),
            1 => format!("for (size_t j = 0; j < 2; j++) {{ {body} {} }}", self.plain_statement(uniform)),
            2 => format!(
                "for (int j = 0; j < 4; j++) {{ if (({value} ^ j) & 1) {}; {body} }}",
                self.pick(&["break", "continue"])
            ),
            _ => format!("switch ({value} & 3) {{ case 0: {body} case 2: v0 ^= 5; break; default: v1 = ~v1; }}"),
        }
    }

    fn plain_statement(&mut self, uniform: bool) -> String {
        let value = self.integer(3);
        let variable = self.variable('v');
        match self.random.u8(..14) {
            0 if self.helpers > 0 => {
                format!("{variable} = f{}(p, {value}, d1, pair);", self.random.u32(..self.helpers))
            }
            1 if uniform => format!(
                "s[t] = {value}; __syncthreads(); {variable} ^= s[(t + {}) & 63]; __syncthreads();",
                self.random.u8(..64)
            ),
            2 | 3 => format!("{} {} {};", self.variable('d'), self.pick(&["=", "+=", "-=", "*="]), self.double(3)),
            4 => format!("{{ auto x = {value}; x ^= {}; {variable} ^= x + (u64)sizeof x; }}", self.integer(1)),
            5 => format!("{{ auto &r = {}; r ^= {value}; }}", self.place(1)),
            6 => format!("exchange(rows[0], rows[1]); view.at = rows[{value} & 1];"),
            7 => format!("{{ Pair copy = pair; pair = (copy ^= {value}) + {variable}; }}"),
            8 => format!("exchange(view[{value}], p[2]);"),
            _ => format!("{} {} {value};", self.place(1), self.pick(&["=", "^=", "^=", "+= (u64)", "*= (u64)"])),
        }
    }

    /// They start from `a`, `d0` and `p`, which points to at least six elements.
    fn variables(&mut self) -> String {
        let mut declared = String::new();
        for (number, value) in ["a", "a >> 29", "a * a", "~a >> 50"].into_iter().enumerate() {
            declared += &format!("{} v{number} = {value}; ", self.pick(&INTEGERS));
        }
        declared
            + "double d1 = (int)a / 7.0, d2 = a, d3 = (short)a * 1e-3;\n\
               Element *rows[2] = {p, p + 2}; View<Element> view = {'v', p + 1};\n"
    }
}

/// A case for the harness in `cuda_cases.rs`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), helpers: 0 };
    let mut text = LIBRARY.replace("FIRST", generator.pick(&INTEGERS)).replace("SECOND", generator.pick(&INTEGERS));
    text += &format!("typedef {} Element;\n", generator.pick(&INTEGERS[1..]));
    for number in 0..2 {
        let returns = generator.pick(&INTEGERS);
        let variables = generator.variables();
        let body = generator.statements(0, false);
        let result = generator.integer(2);
        text += &format!(
            "__device__ {returns} f{number}(Element *p, u64 a, double d0, Pair pair) {{ {variables}{body}return {result}; }}\n"
        );
        generator.helpers += 1;
    }
    let memory = generator.pick(&["list", "tile + 8 * t", "(Element *)(next + 24)", "t & 2 ? list : tile + 8 * t"]);
    let variables = generator.variables();
    let body = generator.statements(2, true) + &generator.statements(1, true);
    text + &format!(
        "--\n__shared__ long long s[64]; __shared__ Element tile[512]; Element list[8], *p = {memory};
u64 a = (t + {seed}) * 0x9e3779b97f4a7c15; double d0 = t - 20.5; Pair pair(a >> 9);
for (int j = 0; j < 6; j++) p[j] = a >> 5 * j;
{variables}{body}I(v0) I(v1) I(v2) I(v3) I(bits(d0)) I(bits(d1)) I(bits(d2)) I(bits(d3)) I(pair.a) I(pair.b)
for (int j = 0; j < 6; j++) I(p[j])"
    )
}
