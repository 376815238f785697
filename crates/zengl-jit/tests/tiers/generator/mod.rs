//! Writes random programs that end, and that mostly run without error.
//!
//! A variable's first letter limits what it gets, so that most operators have operands that suit them:
//! `n` numbers, `x` numbers or texts, `a` arrays of those, `m` arrays of arrays, `r` references to numbers,
//! `b` bools and null, `d` maps, `o` instances, `g` functions of a number.

mod closures;
mod errors;
mod expressions;
mod statements;
mod values;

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
class V x; y;
    fun size(v) return v.x + v.y; endfun
    fun plus(v, k) return V{x: v.x + k, y: v.y}; endfun
    fun grow(v, k = 1) v.x += k; return v; endfun
endclass
class W y; z; x;
    fun size(w) return w.y - w.x; endfun
    fun plus(w, k) return k & 1 ? V{x: k, y: w.x} : W{x: w.x, y: k}; endfun
    fun grow(w, k = 2) w.z = k; return w; endfun
endclass
fun sized(v) V v; return v.size() + v.x; endfun
fun twice(k) return k * 2; endfun
fun apply(g, k) return g(k); endfun
fun adder(by) return k => k + by; endfun
fun counter(from) return fun(k = 1) from += k; return from; endfun; endfun
fun compose(f, g) return k => f(g(k)); endfun
fun risky(k, every) if(k % every == 0) throw {message: 'risky', code: k}; endif return k; endfun
fun guarded(k) global n1; try return risky(k, 5); finally n1++; endtry endfun
";
const GLOBALS: &str = "n0, n1, x0, a0, m0, s0, d0, o0, g0";
const LOCALS: &str = "n2, n3, n4, n5, x1, a1, r0, b0, d1, o1, g1, w, j, top, stride, shift";
const SET_UP: &str = "n2 = 3; n3 = 0.5; x1 = 'ab'; a1 = array(1, 2, 3, 4, 5, 6, 7, 8); r0 = &n4;
    b0 = true; d1 = {x: 1, y: 2}; o1 = V{x: 1, y: 2}; g1 = twice; w = j = top = stride = shift = 0;";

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
    /// An anonymous function calls none that might call it back.
    in_closure: bool,
    /// Whether there is a loop that `break` may leave.
    may_break: bool,
    /// How many in a hundred constructs use maps, instances, closures or `try`. With none, more stays in native code.
    variety: u8,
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
        in_closure: false,
        may_break: false,
        variety: [0, 4, 15, 40][seed as usize % 4],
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
        text += &format!(
            "S s0; s0 = malloc(2 * sizeof(S)); a0 = listFill(8, {}); n5 = 1; d0 = {{}}; o0 = W{{x: 3, y: 4}}; g0 = adder(1); {SET_UP}\n",
            self.literal()
        );
        for _ in 0..self.rng.usize(1..3) {
            text += &self.repetition(3, 60);
        }
        text + "print n0 + ' ' + n1 + ' ' + n2 + ' ' + n3 + ' ' + n4 + ' ' + x0 + ' ' + x1;
            bltPrintArray(a0); bltPrintArray(a1); if(m0) bltPrintArray(m0); endif print s0->i + ' ' + s0->w[1];
            print b0, d0, d1, o0, o1, g0, g1;\n"
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    fn varies(&mut self) -> bool {
        self.rng.u8(..100) < self.variety
    }

    /// One of `forms`, with a number for each `#N`, a text for `#T`, a key for `#K`, and so on.
    fn fill(&mut self, depth: u32, forms: &[&str]) -> String {
        let form = self.pick(forms);
        let mut pieces = form.split('#');
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let part = match &piece[..1] {
                "N" => self.number(depth),
                "T" => self.text(),
                "I" => self.index(0),
                "P" => self.place(depth),
                "C" => self.condition(depth),
                "L" => self.late(),
                "A" => self.any_value(depth),
                "K" => self.key(),
                "D" => self.pick(&["d0", "d1"]),
                "O" => self.pick(&["o0", "o1"]),
                "F" => self.function_value(depth),
                "G" => self.callee(),
                "S" => self.block(depth),
                other => panic!("no part is called #{other}"),
            };
            text + &part + &piece[1..]
        })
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
        let outer = std::mem::replace(&mut self.may_break, true);
        let mut body = self.block(depth - 1);
        self.may_break = outer;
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
}
