//! `try`, `catch`, `finally` and `throw`.

use super::Generator;

impl Generator {
    pub(super) fn try_statement(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return format!("try {} n2++; catch(e) x1 = e.message; endtry", self.failure());
        };
        let body = format!("{}{}\n{}", self.block(inner), self.failure(), self.block(0));
        let catches = [
            "catch #S",
            "catch(e) print e.message, e.line;",
            "catch(e) n3 = e.code ?? e.line; #S",
            "catch(e) print e;",
            "catch(e) if(#L && n0 % 7 == 0) throw e; endif",
        ];
        let catch = self.fill(0, &catches).replace("catch (", "catch n2; (");
        let may_break = std::mem::take(&mut self.may_break);
        let finally = self.fill(0, &["finally n1++;", "finally #S"]);
        self.may_break = may_break;
        match self.rng.u8(..4) {
            0 => format!("try {body}{catch}\n{finally} endtry"),
            1 => format!("try try {body}{finally} endtry\n{catch} endtry"),
            _ => format!("try {body}{catch} endtry"),
        }
    }

    /// A statement that fails now and then, or only late.
    fn failure(&mut self) -> String {
        let forms = [
            "if(#C) throw #T; endif",
            "if(#L) throw {message: 'late', code: #N}; endif",
            "if(#L) throw [#N]; endif",
            "n2 = #N + risky(++n1 | 0, 7);",
            "n2 = guarded(n0 | 0);",
            "n3 = #N / (n0 & 3);",
            "n3 = x1 * 2;",
            "n3 += x1;",
            "n2 = #O.z;",
            "n2 = #O.missing(#N);",
            "n2 = (#L ? 5 : twice)(#N);",
            "[n2, n3] = #L ? [1] : [1, 2];",
            "if(#L) d1[] = 1; endif",
            "if(#L) #O[] = 1; endif",
            "if(#L) w = 5; w[0] = 1; endif",
            "if(#L) w = []; w['k'] = 1; w[0] = 2; endif",
            "listSort([2, 1, 3], (p, q) => risky(++n1 | 0, 11));",
            "for(value in [1, 2]) if(#C) throw value; endif endfor",
        ];
        self.fill(0, &forms)
    }
}
