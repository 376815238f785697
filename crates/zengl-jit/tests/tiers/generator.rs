//! Writes random programs that end, and that mostly run without error.
//!
//! A variable's first letter limits what it gets, so that most operators have operands that suit them:
//! `n` numbers, `x` numbers or texts, `a` arrays of those, `m` arrays of arrays, `r` references to numbers.

use fastrand::Rng;

const PRELUDE: &str = "use builtin, math, string, list, memory;
class P x; y; z; endclass
struct S int i; unsigned char c; double d; short w[4]; float f; endstruct
struct B bigendian short h; unsigned int u; double d; endstruct
fun swap(p, q) t = p; p = q; q = t; endfun
fun bump(p, by = 1) p += by; return p; endfun
fun onward(p, by) return bump(&p, by); endfun
fun point(x, y) P p; p.x = x; p.y = y; return p; endfun
fun record(x, y) r = array(); r['x'] = x; r['y'] = y; return r; endfun
fun down(k, v) if(k <= 0) return v; endif return down(k - 1, v + k) - 1; endfun
fun either(k, v) if(k & 1) return v * 2; endif return either(k | 1, v) + either(1, k); endfun
fun stir(k) global n1, a0; n1 += k; a0[k & 7] = k; for(j = 0; j < 0; j++) stir(0); endfor endfun
fun order(a, b) global n0; n0++; return a < b ? -1 : a > b; endfun
";
const GLOBALS: &str = "n0, n1, x0, a0, m0, s0";
const SET_UP: &str = "n2 = 3; n3 = 0.5; x1 = 'ab'; a1 = array(1, 2, 3, 4, 5, 6, 7, 8); r0 = &n4;";

pub struct Generator {
    rng: Rng,
    /// The functions written so far, each with about how many statements a call runs.
    functions: Vec<u32>,
    counters: Vec<String>,
    /// How often the statement being written runs, and the total for the function.
    repeats: u32,
    cost: u32,
    names: u32,
    in_function: bool,
}

pub fn program(seed: u64) -> String {
    let rng = Rng::with_seed(seed);
    Generator {
        rng,
        functions: Vec::new(),
        counters: Vec::new(),
        repeats: 1,
        cost: 0,
        names: 0,
        in_function: false,
    }
    .program()
}

impl Generator {
    fn program(mut self) -> String {
        let mut text = PRELUDE.to_owned();
        self.in_function = true;
        for number in 0..self.rng.usize(1..4) {
            self.cost = 1;
            let (body, result) = (self.block(2), self.number(2));
            text += &format!(
                "fun f{number}(n5, x2 = 7)\nglobal {GLOBALS}; S s0;\n{SET_UP}\n{body}return {result};\nendfun\n"
            );
            self.functions.push(self.cost);
        }
        self.in_function = false;
        text +=
            &format!("S s0; s0 = malloc(2 * sizeof(S)); a0 = listFill(8, {}); {SET_UP}\n", self.literal());
        for _ in 0..self.rng.usize(1..3) {
            text += &self.repetition(3, 60);
        }
        text + "print n0 + ' ' + n1 + ' ' + n2 + ' ' + n3 + ' ' + n4 + ' ' + x0 + ' ' + x1;
            bltPrintArray(a0); bltPrintArray(a1); if(m0) bltPrintArray(m0); endif print s0->i + ' ' + s0->w[1];\n"
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.usize(1..5)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repetition(&mut self, depth: u32, most: u32) -> String {
        let turns = self.rng.u32(1 + most / 2..=most);
        self.names += 1;
        let counter = format!("i{}", self.names);
        self.counters.push(counter.clone());
        self.repeats *= turns;
        let mut body = self.block(depth - 1);
        if self.rng.u8(..4) == 0 {
            body += &format!("if({}) stir({counter}); n2 = n1; endif\n", self.late());
        }
        self.repeats /= turns;
        self.counters.pop();
        match self.rng.u8(..8) {
            7 => {
                let places = self.pick(&["&x1, &x0", "&x0", "&x0, &r0", "&x0, &a0[2]", "&x1, &x1"]);
                format!(
                    "{counter} = 0; for(at{counter} = 0; bltIterArray(a0, &at{counter}, {places});) if(++{counter} > {turns}) break; endif\n{body}endfor\n"
                )
            }
            6 => {
                format!("for({counter} = {turns}; {counter} > 0; {counter} -= 1 + (n0 & 0))\n{body}endfor\n")
            }
            0 => format!("{counter} = 0; while({counter}++ < {turns})\n{body}endwhile\n"),
            1 => format!("{counter} = 0; do\n{body}dowhile(++{counter} < {turns})\n"),
            2 => format!(
                "{counter} = 0; for(x1, x0 in a0) if(++{counter} > {turns}) break; endif\n{body}endfor\n"
            ),
            _ => format!("for({counter} = 0; {counter} < {turns}; {counter}++)\n{body}endfor\n"),
        }
    }

    /// A condition that holds only late in a loop, when it has been compiled for what came before.
    fn late(&mut self) -> String {
        match self.counters.first().cloned() {
            Some(counter) => {
                format!("{counter} {} {}", self.pick(&["==", ">", "% 16 =="]), self.rng.u8(8..50))
            }
            None => format!("n5 > {}", self.rng.u8(..50)),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        self.cost += self.repeats;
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
            7 if !self.counters.is_empty() => {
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
            27 => format!(
                "P v; v = {}; if({}) v.y = {number}; a1 = v; endif n2 = v.x + v.y + v.z;",
                self.fresh(),
                self.late()
            ),
            28 => format!(
                "v = array({number}, 2); w = array(v, 1); v[1] += n0; n3 = w[0, 1] * {};",
                self.number(1)
            ),
            29 if !self.functions.is_empty() && self.repeats * self.functions[0] < 3000 => {
                format!("if(!tryCall('f0', &x0, {number})) print x0; endif")
            }
            30 => format!("B b; b = s0; b->{} = {index}; n2 = b->h + b->u;", self.pick(&["h", "u", "d"])),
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
    fn sweep(&mut self) -> String {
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

    fn fresh(&mut self) -> String {
        format!("{}({}, {})", self.pick(&["point", "record", "array"]), self.number(1), self.number(1))
    }

    fn literal(&mut self) -> String {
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

    fn index(&mut self, depth: u32) -> String {
        match self.rng.u8(..8) {
            0..=2 => self.rng.u8(..4).to_string(),
            3 => format!("({} & 7) / 2", self.number(depth)),
            4 => format!("{} & 15", self.number(depth)),
            _ => format!("{} & 3", self.number(depth)),
        }
    }

    fn place(&mut self, depth: u32) -> String {
        match self.rng.u8(..14) {
            0..=2 if depth > 0 => format!("{}[{}]", self.pick(&["a0", "a1"]), self.index(depth - 1)),
            3 if depth > 0 => format!("m0[{}, {}]", self.index(0), self.index(0)),
            4 => self.pick(&["r0", "r0", "a0['x']", "a1['y']", "s0->d", "s0[1].f"]),
            _ => self.pick(&["n0", "n1", "n2", "n3", "n4", "n5"]),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u8(..6) {
                0 | 1 if !self.counters.is_empty() => {
                    self.counters[self.rng.usize(..self.counters.len())].clone()
                }
                0..=2 => self.literal(),
                _ => self.place(0),
            };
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
            11 => format!("{}{}", self.place(depth - 1), self.pick(&["++", "--"])),
            12 => format!("({} {}= {a})", self.place(depth - 1), self.pick(&["", "+"])),
            13 => format!("{}(&{}, {a})", self.pick(&["bump", "onward"]), self.place(depth - 1)),
            14 | 15 if self.functions.get(callee).is_some_and(|cost| cost * self.repeats < 6000) => {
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

    fn text(&mut self) -> String {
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

    fn condition(&mut self, depth: u32) -> String {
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
