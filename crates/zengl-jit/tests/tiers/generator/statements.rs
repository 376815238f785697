//! Statements on numbers, texts, arrays, references and structs.

use super::Generator;

impl Generator {
    pub(super) fn statement(&mut self, depth: u32) -> String {
        self.cost += self.repeats;
        if self.varies() {
            return match self.rng.u8(..4) {
                0 => self.closure_statement(),
                1 => self.try_statement(depth),
                _ => self.value_statement(),
            };
        }
        let (place, number, text, index) = (self.place(1), self.number(2), self.text(), self.index(1));
        let (array, key) = (self.pick(&["a0", "a1"]), self.pick(&["'x'", "'y'", "'k'", "'k' + (n0 & 3)"]));
        match self.rng.u8(if depth == 0 { 7 } else { 0 }..41) {
            0 | 1 if self.repeats < 300 => {
                let most = self.rng.u32(2..10);
                self.repetition(depth, most)
            }
            0..=2 => format!(
                "if({}) {} else {} endif",
                self.condition(2),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            3..=5 => format!("if({}) {} endif", self.late(), self.block(depth - 1)),
            6 => {
                let (subject, cases) =
                    if self.rng.bool() { (index, ["0", "1", "5"]) } else { (text, ["'ab'", "'1'", "''"]) };
                let [a, b, c] =
                    cases.map(|case| format!("case {case}: {}{}", self.block(0), self.pick(&["", "break;"])));
                format!("switch({subject}) {a} {b} {c} default: {} endswitch", self.block(0))
            }
            7 if self.may_break => {
                format!("if({}) {}; endif", self.condition(1), self.pick(&["continue", "continue", "break"]))
            }
            8 if self.in_function => format!("if({}) return {number}; endif", self.late()),
            7..=13 => format!("{place} = {number};"),
            14..=16 => format!("{place} {}= {number};", self.pick(&["+", "-", "*", "^", "|", "<<"])),
            17 => format!("{} = {text};", self.pick(&["x0", "x1", "m0[1, 'x']"])),
            18 => format!(
                "x1 += {};",
                self.pick(&[
                    "'z'",
                    "n0",
                    "n3",
                    "'a long piece of text that makes the string outgrow its cell'"
                ])
            ),
            19 => format!("swap(&{place}, &{});", self.place(1)),
            20 => format!("r0 = &{};", self.pick(&["n4", "n1", "a1[2]", "m0[0, 1]", "s0->i"])),
            21 => format!("unset(&{});", self.pick(&["r0", "a0[1]", "a1[7]", "n4", "m0[1]", "a0['x']"])),
            22 => format!("{array}[{key}] {}= {number};", self.pick(&["", "+"])),
            23 => format!("if(bltCount({array}) < 40) {array}[] = {number}; endif"),
            24 => format!("listPush({array}, {number}); n2 = listPop({array});"),
            25 => format!("a1 = {};", self.fresh()),
            26 => format!("m0[{index}] = {};", self.pick(&["a1", "0", "array(n0, n3)"])),
            27 if !self.in_closure => format!(
                "P v; v = {}; if({}) v.y = {number}; a1 = v; endif n2 = v.x + v.y + v.z;",
                self.fresh(),
                self.late()
            ),
            28 if !self.in_closure => format!(
                "v = array({number}, 2); w = array(v, 1); v[1] += n0; n3 = w[0, 1] * {};",
                self.number(1)
            ),
            29 if !self.in_closure
                && !self.functions.is_empty()
                && self.repeats * self.functions[0] < 3000 =>
            {
                format!("if(!tryCall('f0', &x0, {number})) print x0; endif")
            }
            30 if !self.in_closure => {
                format!("B b; b = s0; b->{} = {index}; n2 = b->h + b->u;", self.pick(&["h", "u", "d"]))
            }
            31 if self.repeats < 100 => "n1 = listSort(array(3, n0 & 7, 1), 'order')[1];".to_owned(),
            32 => format!(
                "if({} && n0 % 5 == 0) n1 = {}; endif",
                self.late(),
                self.pick(&["1 / 0", "a0[-1]", "a0 + 1", "bump(a0)", "s0[99]", "0"])
            ),
            33 => format!("print {text};"),
            34 => format!("for(j = 0; j < 8; j += 1 + (n0 & 3)) {array}[j] = {}; endfor", self.number(0)),
            35..=37 if self.repeats < 300 => self.sweep(),
            _ => format!("print {number};"),
        }
    }

    /// A loop whose indexes follow its counter, and sometimes run off an end of the array.
    pub(super) fn sweep(&mut self) -> String {
        let (near, far) = (self.pick(&["0", "1", "(n0 & 1)"]), self.pick(&["6", "7", "8", "(6 + (n1 & 3))"]));
        let head = match self.rng.u8(..4) {
            0 => format!("j = {far} + (n0 & 0); j {} {near}; j--", self.pick(&[">", ">="])),
            1 => format!("j = {near}; j <= top; j += stride"),
            _ => format!("j = {near}; j {} top; j++", self.pick(&["<", "<="])),
        };
        let [to, from] =
            [(); 2].map(|()| self.pick(&["j", "j", "j + 1", "j - 1", "j + shift", "shift + j - 1"]));
        let array = self.pick(&["a0", "a1"]);
        format!(
            "top = {far} + (n0 & 0); stride = 1 + (n0 & 1); shift = n1 & 1; for({head}) {array}[{to}] = a1[{from}]; endfor"
        )
    }
}
