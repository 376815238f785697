//! Functions as values: making them, capturing variables, and calling them.

use super::{GLOBALS, Generator, LOCALS};

impl Generator {
    pub(super) fn closure_statement(&mut self) -> String {
        if self.in_closure {
            return self.fill(0, &["n2 = (k => k + n3)(#N);", "n3 = apply(k => (() => k + n2)(), #N);"]);
        }
        self.cost += 4 * self.repeats;
        let forms = [
            "g0 = #F;",
            "g1 = #F;",
            "if(#L) g1 = #F; endif",
            "g1 = #C ? twice : adder(#N);",
            "w = {run: #F}; n2 = w.run(#N);",
            "w = [#F, #G]; n3 = w[n0 & 1](#N);",
            "w = []; for(turn = 0; turn < 3; turn++) w[] = () => turn + n2; endfor n3 = w[0]() + w[2]();",
            "w = []; for(item in [#N, #N]) kept = item; w[] = () => kept++; if(#C) break; endif endfor n3 = w[0]() + w[0]();",
            "w = []; for(turn = 0; turn < 4; turn++) w[] = () => turn++; if(#C) continue; endif w[turn & 0](); endfor print bltCount(w);",
            "print listMap([#N, #N], #G);",
            "n2 = listSort([3, n0 & 7, 1], (p, q) => q - p + (n1++ & 0))[0];",
            "n2 = bltCount(listFilter([1, 2, #N], k => k > n3));",
            "if(!tryCall(#G, &x0, #N)) print x0; endif",
        ];
        self.fill(1, &forms)
    }

    /// What names a function that may be called here.
    pub(super) fn callee(&mut self) -> String {
        if self.in_closure { self.pick(&["twice", "abs"]) } else { self.pick(&["g0", "g1", "g1"]) }
    }

    pub(super) fn call(&mut self, depth: u32) -> String {
        self.cost += 4 * self.repeats;
        let forms = [
            "#G(#N)",
            "#G(#N)",
            "apply(#G, #N)",
            "adder(#N)(#N)",
            "(k => k * n3)(#N)",
            "((p, q) => p - q)(#N, #N)",
            "(() => n2++)()",
            "compose(#G, twice)(#N)",
            "[V.size, W.size][n0 & 1](#O)",
        ];
        self.fill(depth, &forms)
    }

    pub(super) fn function_value(&mut self, depth: u32) -> String {
        let outer = (self.in_closure, self.in_function, self.may_break);
        (self.in_closure, self.in_function, self.may_break) = (true, true, false);
        let declarations = if outer.1 { format!("global {GLOBALS};") } else { format!("outer {GLOBALS};") };
        let whole = format!("fun(k, unused = 2) {declarations} outer {LOCALS};\n#Sreturn k + #N; endfun");
        let forms = [
            "twice",
            "abs",
            "adder(n2)",
            "counter(n3)",
            "compose(twice, adder(n0))",
            "(k => k + #N)",
            "(k => #N)",
            "(k => n2 += k)",
            "(k => bump(&n3, k))",
            "(k => risky(k | 0, 29))",
            "fun(k) outer n3; n3 = k; return n2; endfun",
            &whole,
        ];
        let text = self.fill(depth.saturating_sub(1), &forms);
        (self.in_closure, self.in_function, self.may_break) = outer;
        text
    }
}
