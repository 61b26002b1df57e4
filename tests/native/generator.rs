//! Random programs with no undefined behaviour: arithmetic is unsigned or too small to overflow, and indices are masked.

use crate::common::in_harness;

const TYPES: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];

struct Generator {
    random: fastrand::Rng,
    /// How many helpers may be called.
    helpers: u32,
    types: &'static [&'static str],
}

impl Generator {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    fn place(&mut self) -> String {
        match self.random.u8(..4) {
            0 => format!("p[(uint){} & 3]", self.value(1)),
            1 => format!("w.{}", self.pick(&["x", "y", "z", "w"])),
            _ => format!("v{}", self.random.u8(..4)),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.random.bool() {
                format!("v{}", self.random.u8(..4))
            } else {
                format!("({})", self.random.i32(..) >> self.random.u32(1..31))
            };
        }
        let [a, b] = [(); 2].map(|()| self.value(depth - 1));
        let ty = self.pick(self.types);
        match self.random.u8(..9) {
            0 => format!(
                "(({}){a} {} (uint){b})",
                self.pick(&["uint", self.types[self.types.len() - 1]]),
                self.pick(&["+", "-", "*", "<<"])
            ),
            1 => format!("({a} {} {b})", self.pick(&["&", "|", "^", "<", ">=", "==", "&&", "||"])),
            2 => format!("({a} {} ((uchar){b} + 1))", self.pick(&["/", "%", ">>"])),
            3 => format!("(({ty}){}{a})", self.pick(&["", "~", "!"])),
            4 => format!("({} ? {a} : {b})", self.value(depth - 1)),
            5 => format!(
                "{}(({ty}){a}, ({ty}){b})",
                self.pick(&["min", "max", "add_sat", "sub_sat", "mul_hi", "rotate", "abs_diff"])
            ),
            6 => format!("convert_{ty}_sat({a})"),
            7 => format!("((char){a} * (short){b})"),
            _ => self.place(),
        }
    }

    /// Barriers stand only where every item of the group gets to.
    fn statements(&mut self, depth: u32, uniform: bool) -> String {
        (0..self.random.u8(2..5)).map(|_| self.statement(depth, uniform) + "\n").collect()
    }

    fn statement(&mut self, depth: u32, uniform: bool) -> String {
        let value = self.value(3);
        match self.random.u8(..if depth == 0 { 4 } else { 9 }) {
            0 if self.helpers > 0 => format!("v0 = f{}(p, {value}, v1);", self.random.u32(..self.helpers)),
            1 => format!("w = w.{} + (uint4)((uint){value});", self.pick(&["wzyx", "yyxz", "zwxy"])),
            2 if uniform => format!(
                "s[l] = {value}; barrier(CLK_LOCAL_MEM_FENCE); v{} ^= s[(l + {}) & 15]; barrier(CLK_LOCAL_MEM_FENCE);",
                self.random.u8(..4),
                self.random.u8(..16)
            ),
            4 => format!(
                "if ({value}) {{ {} }} else {{ {} }}",
                self.statements(depth - 1, false),
                self.statements(depth - 1, false)
            ),
            5 | 6 => format!(
                "for (int k = 0; k < {}; k++) {{ {} }}",
                self.random.u8(1..4),
                self.statements(depth - 1, uniform)
            ),
            7 => format!(
                "for (int k = 0; k < 5; k++) {{ if (({value} ^ k) & 1) {}; {} }}",
                self.pick(&["break", "continue"]),
                self.statements(depth - 1, false)
            ),
            8 => format!(
                "switch ((uint){value} & 3) {{ case 0: {} case 2: {} break; default: v1 = ~v1; }}",
                self.statement(0, false),
                self.statement(0, false)
            ),
            _ => format!("{} {} {value};", self.place(), self.pick(&["=", "^=", "^=", "|="])),
        }
    }

    fn variables(&mut self) -> String {
        let declared: String = (0..4)
            .map(|number| format!("{} v{number} = {};", self.pick(self.types), ["a", "b", "a ^ b", "~a"][number]))
            .collect();
        declared + " uint4 w = (uint4)(a, b, 1, 2);\n"
    }
}

pub fn program(seed: u64, with_longs: bool) -> String {
    let mut generator = Generator {
        random: fastrand::Rng::with_seed(seed),
        helpers: 0,
        types: &TYPES[..if with_longs { 8 } else { 6 }],
    };
    let mut outside = String::new();
    for number in 0..2 {
        let variables = generator.variables();
        let body = generator.statements(1, false);
        let result = generator.value(2);
        outside += &format!(
            "{} f{number}(uint *p, int a, int b) {{ {variables}{body}return {result}; }}\n",
            generator.pick(generator.types)
        );
        generator.helpers += 1;
    }
    let variables = generator.variables();
    let body = generator.statements(2, true) + &generator.statements(2, true);
    let start = "__local uint s[16]; uint own[6] = {1, a, 3, b, 5, l}, *p = own + (l & 1);";
    in_harness(
        &outside,
        &format!(
            "{start}\n{variables}{body}I(v0) I(v1) I(v2) I(v3) I(w.x ^ w.y) I(w.z ^ w.w) for (int k = 0; k < 6; k++) I(own[k])"
        ),
    )
}
