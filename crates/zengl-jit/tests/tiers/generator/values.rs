//! Null and bools, maps, instances, sparse arrays, and the literals that make them.

use super::Generator;

impl Generator {
    pub(super) fn value_statement(&mut self) -> String {
        let forms = [
            "b0 = #C;",
            "b0 = null;",
            "b0 = (#C) && #N;",
            "b0 = b0 || #N;",
            "b0 ??= #N;",
            "#P ??= #N;",
            "#P = null;",
            "#P = #C;",
            "#D[#K] = #N;",
            "#D[#K]++;",
            "#D[#K] += #N;",
            "#D[#K] ??= #N;",
            "unset(&#D[#K]);",
            "r0 = &#D[#K];",
            "if(listHasKey(#D, 'x')) listRemove(#D, 'x'); endif",
            "#D = {};",
            "#D = {x: #N, y: #N};",
            "#D = {y: #N, 'k1': #N, 2: #N, [#K]: #N,};",
            "d1 = listCopy(d0);",
            "w = {}; w[#K][] = #N; w.z.y = #N; print w;",
            "w = null; w.x = #N; print w;",
            "w = {inner: {x: #N}, list: [1, #N]}; n2 = w.inner.x + w.list[1];",
            "for(key, value in #D) n3 += value; x1 = key + ''; endfor",
            "for(key, value in d1) unset(&d1[key]); if(#C) d1[#K] = 1; endif if(#L) break; endif if(++n0 % 9 == 0) break; endif endfor",
            "for(at, letter in 'aé中' + #I) n2 = at; x1 = letter; endfor",
            "for(value in b0 == null ? null : [#N]) n2 = value; endfor",
            "#O = V{x: #N, y: #N};",
            "#O = W{y: #N, x: #N};",
            "#O = #L ? W{x: #N} : V{y: #N};",
            "#O = #O.plus(#N);",
            "#O.grow(#N);",
            "n2 = sized(#O);",
            "#O.grow().y = #N;",
            "o1 = listCopy(o0);",
            "w = V{x: #N, y: 1}; w.y += w.x; if(#L) o0 = w; endif n2 = w.size();",
            "if(#L) o1 = {x: 1, y: 2, size: () => 5, plus: k => V{x: k}, grow: fun(k) return {}; endfun}; endif",
            "a1 = [#N, #N, #N, 4, 5, 6, 7, #N];",
            "[#P, #P] = [#N, #N];",
            "[n2, n3] = [n3, n2];",
            "[a1[#I], #O.x] = [#N, #N, 3];",
            "a0[1000000 + (#N & 3)] = #N;",
            "w = []; w[9223372036854775807 - #I] = #N; w[#I] = 1; print w;",
            "w = [#N, #N, #N]; listRemove(w, 0); listInsert(w, 0, #N); unset(&w[1]); print w;",
            "print #A;",
            "print #A, #A;",
            "print typeOf(#A), classOf(#A);",
            "switch(b0) case null: n2++; case 0: n3++; break; case true: n2--; default: n3--; endswitch",
        ];
        let depth = self.rng.u32(..2);
        self.fill(depth, &forms)
    }

    pub(super) fn any_value(&mut self, depth: u32) -> String {
        let forms = [
            "#N", "#T", "b0", "null", "(#C)", "#D", "#O", "a1", "g1", "[#N, #T]", "{x: #N}", "V{x: #N}", "[]",
        ];
        self.fill(depth, &forms)
    }

    pub(super) fn key(&mut self) -> String {
        self.fill(
            0,
            &[
                "'x'",
                "'y'",
                "'k' + (n0 & 3)",
                "n0 & 7",
                "n1 & 3",
                "2",
                "2.0",
                "0.5",
                "'2'",
                "true",
                "null",
                "n0 > 3",
            ],
        )
    }

    /// A place that holds a number.
    pub(super) fn field(&mut self) -> String {
        self.fill(0, &["#O.x", "#O.y", "#O.x", "#D.x", "#D.y", "#D[#K]", "b0"])
    }

    pub(super) fn number_from_values(&mut self, depth: u32) -> String {
        let forms = [
            "true",
            "false",
            "null",
            "(#P ?? #N)",
            "(#D[#K] ?? #N)",
            "(#N || #N)",
            "(#N && #N)",
            "(#P ??= #N)",
            "[#N, #N][#I]",
            "{x: #N, y: #N}.y",
            "V{x: #N, y: #N}.size()",
            "#O.size()",
            "#O.plus(#N).x",
            "V.size(V{x: #N})",
            "bltCount(#D)",
            "listHasKey(#D, #K)",
            "bltIsNone(&#D[#K])",
            "a0[1000000 + #I]",
            "(' 12 ' * #N)",
        ];
        self.fill(depth, &forms)
    }

    pub(super) fn formatted_text(&mut self) -> String {
        let forms = [
            "f'{#N}'",
            "f'k{n0 & 3}'",
            "f'{{{b0}}} {#N:.2f}'",
            "f\"{n1 | 0:5d}|{#O.x}\"",
            "f'{[#N, x1 == 'ab']}'",
            "r'\\d' + '\\x41\\u{4e2d}'",
            "'abc'[#I]",
            "typeOf(b0)",
        ];
        self.fill(0, &forms)
    }

    pub(super) fn test_of_values(&mut self) -> String {
        let forms = [
            "b0",
            "!b0",
            "b0 == null",
            "#P != null",
            "null == #D[#K]",
            "b0 == false",
            "#D[#K] == ''",
            "b0 < #N",
            "#A == #A",
            "g0 == g1",
            "classOf(#O) == 'V'",
            "typeOf(#A) == 'map'",
        ];
        self.fill(0, &forms)
    }
}
