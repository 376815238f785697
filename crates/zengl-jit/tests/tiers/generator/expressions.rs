//! Expressions on numbers, texts, arrays, references and structs.

use super::Generator;

impl Generator {
    pub(super) fn fresh(&mut self) -> String {
        format!("{}({}, {})", self.pick(&["point", "record", "array"]), self.number(1), self.number(1))
    }

    pub(super) fn literal(&mut self) -> String {
        self.pick(&[
            "0",
            "1",
            "2",
            "3",
            "-1",
            "7",
            "100",
            "0.5",
            "2.0",
            "-1.5",
            "1",
            "2",
            "9223372036854775807",
            "1e308",
            "(-1 * 0.0)",
        ])
    }

    pub(super) fn index(&mut self, depth: u32) -> String {
        match self.rng.u8(..8) {
            0..=2 => self.rng.u8(..4).to_string(),
            3 => format!("({} & 7) / 2", self.number(depth)),
            4 => format!("{} & 15", self.number(depth)),
            _ => format!("{} & 3", self.number(depth)),
        }
    }

    pub(super) fn place(&mut self, depth: u32) -> String {
        if self.varies() {
            return self.field();
        }
        match self.rng.u8(..14) {
            0..=2 if depth > 0 => format!("{}[{}]", self.pick(&["a0", "a1"]), self.index(depth - 1)),
            3 if depth > 0 => format!("m0[{}, {}]", self.index(0), self.index(0)),
            4 => self.pick(&["r0", "r0", "a0['x']", "a1['y']", "s0->d", "s0[1].f"]),
            _ => self.pick(&["n0", "n1", "n2", "n3", "n4", "n5"]),
        }
    }

    pub(super) fn number(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u8(..6) {
                0 | 1 if !self.counters.is_empty() => {
                    self.counters[self.rng.usize(..self.counters.len())].clone()
                }
                0..=2 => self.literal(),
                _ => self.place(0),
            };
        }
        if self.varies() {
            return if self.rng.bool() { self.call(depth - 1) } else { self.number_from_values(depth - 1) };
        }
        let (a, b) = (self.number(depth - 1), self.number(depth - 1));
        let callee = self.rng.usize(..4);
        match self.rng.u8(..26) {
            0..=5 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*"])),
            6 => format!("({a} {} {b})", self.pick(&["&", "|", "^", "<<", ">>"])),
            7 => format!(
                "({a} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["3", "4", "-1", "2.5", "(n0 | 1)", "1000003"])
            ),
            8 => format!("({})", self.condition(depth - 1)),
            9 => format!("({} ? {a} : {b})", self.condition(depth - 1)),
            10 => format!("{}({a})", self.pick(&["-", "~", "!"])),
            11 => self.fill(
                depth - 1,
                &["#P++", "#P--", "#P++", "#P--", "(++#P)", "(--#P)", "(++(#N + 1))", "(--(#N + 1))"],
            ),
            12 => format!("({} {}= {a})", self.place(depth - 1), self.pick(&["", "+"])),
            13 => format!("{}(&{}, {a})", self.pick(&["bump", "onward"]), self.place(depth - 1)),
            14 | 15
                if !self.in_closure
                    && self.functions.get(callee).is_some_and(|cost| cost * self.repeats < 6000) =>
            {
                self.cost += self.functions[callee] * self.repeats;
                if self.rng.bool() {
                    format!("f{callee}({a})")
                } else {
                    format!("f{callee}({a}, {})", self.text())
                }
            }
            16 => format!(
                "{}({a})",
                self.pick(&["abs", "floor", "ceil", "trunc", "sqrt", "bltInt", "bltFloat", "sin"])
            ),
            17 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            18 => self.pick(&[
                "bltCount(a0)",
                "bltCount(x1)",
                "(typeOf(x0) == 'string')",
                "bltCount(typeOf(m0[1]))",
                "bltCount(strSub(x1 + '', n0 & 3, 2) + strChar(n0 & 255))",
                "(n2 % 8)",
                "intdiv(n1 | 0, 16)",
                "(n4 * 7)",
                "(x0 * 1)",
                "strByte(x1 + 'q', 0)",
                "intdiv(n0 | 0, 3)",
                "down(5, n2)",
                "either(n0, n3)",
                "(n1 % (n0 | 1))",
                "intdiv(n1 | 0, n0 | 1)",
                "(strSub(x1 + '', n0 & 3, 1) < strChar(96 + (n1 & 3)))",
                "++n1",
            ]),
            19 => format!(
                "({} = {a} & 0xFFFFF)",
                self.pick(&["s0->i", "s0->c", "s0->w[n0 & 3]", "s0[1].w[1]", "s0[17]"])
            ),
            20 => format!("{}[{}]", self.fresh(), self.pick(&["0", "1", "2", "'x'"])),
            _ => self.place(depth),
        }
    }

    pub(super) fn text(&mut self) -> String {
        if self.varies() {
            return self.formatted_text();
        }
        match self.rng.u8(..6) {
            0 => self.pick(&["'ab'", "'1'", "''", "'2.5kg'"]),
            1 => self.pick(&["x0", "x1"]),
            2 => self.number(1),
            3 => format!("'k' + {}", self.number(1)),
            _ => format!(
                "strSub({} + '-' + {} + x1, 0, {})",
                self.number(1),
                self.pick(&["x0", "n3"]),
                self.pick(&["2", "16", "150"])
            ),
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> String {
        if self.varies() {
            return self.test_of_values();
        }
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u8(..10) {
            0 | 1 if depth > 0 => format!(
                "({}) {} ({})",
                self.condition(depth - 1),
                self.pick(&["&&", "||"]),
                self.condition(depth - 1)
            ),
            2 => format!(
                "{} {comparison} {}",
                self.pick(&["x0", "x1"]),
                self.pick(&["x0", "'ab'", "'k1'", "1"])
            ),
            3 => self.pick(&["x0", "!x1", "m0[1]", "m0[2] == a1", "m0[0] != 0", "n3"]),
            _ => format!("{} {comparison} {}", self.number(depth), self.number(0)),
        }
    }
}
