//! How closures capture a variable, and which loops renew it.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use zengl_bytecode::listing::{Listing, VariableNames};
use zengl_bytecode::{Instruction, verify};
use zengl_compiler::{Options, compile_source};

/// The captures and renewals in the code, in order: `=x` by value, `&x` shared, `+x` renewed.
fn captures(script: &str) -> String {
    let compiled = compile_source("main.zl", script, &Options::default());
    let program = compiled.program.as_ref().unwrap_or_else(|| panic!("{}", compiled.messages(false)));
    let mut names = VariableNames::new(program);
    let marks = program.code.iter().zip(0..).filter_map(|(instruction, address)| {
        let name = names.next(address)?;
        let marks = [("CAP_VALUE", '='), ("CAP_SHARED", '&'), ("RENEW", '+')];
        let (_, mark) = marks.iter().find(|mark| mark.0 == instruction.form().mnemonic)?;
        Some(format!("{mark}{name}"))
    });
    marks.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_variable_is_shared_only_if_a_closure_could_see_a_write() {
    for (body, expected) in [
        ("x = 1; g = () => x;", "=x"),
        ("if(a) x = 1; else x = 2; endif return () => () => x;", "=x =x"),
        ("x = a; g = () => x(); x = 2;", "&x"),
        ("x = 1; g = () => x; x[] = 2;", "&x"),
        ("x = 1; r = &x; g = () => x;", "&x"),
        ("x = 1; g = () => x++;", "&x"),
        ("x = () => x;", "&x"),
        ("a[x = 1] = () => x;", "&x"),
        ("while(a) x += 1; g[] = () => x; endwhile", "&x"),
        ("x = 1; while(a) g[] = () => x; endwhile", "=x"),
        ("x = 1; g = x => x; h = fun() for(x in []) endfor try catch(x) endtry endfun;", ""),
    ] {
        assert_eq!(captures(&format!("fun f(a) {body} endfun")), expected, "{body}");
    }
}

#[test]
fn a_turn_has_its_own_variables() {
    for (script, expected) in [
        ("for(i = 0; i < 2; i++) g[] = () => i; endfor i = 5;", "=i"),
        ("for(i = 0; i < 2; i++) g[] = () => i; i++; endfor", "&i +i +i"),
        ("for(i = 0; i < 2; g[] = () => i) i++; endfor", "+i &i +i"),
        ("for(i in a) g[] = () => i; endfor for(i in a) g[] = () => i; endfor", "=i =i"),
        ("for(i in a) g[] = () => i; endfor h = () => i;", ""),
        ("for(i in a) g[] = () => i; endfor fun f() return () => i; endfun", ""),
        ("for(i in a) g[] = () => i; endfor fun f() global i; i++; endfun", "&i +i +i"),
        ("while(a) print x; x = 1; g[] = () => x; endwhile", ""),
        ("while(a) x = 1; g[] = () => x; while(b) x = 2; g[] = () => x; endwhile endwhile", "&x &x +x +x"),
        ("do try catch(e) g[] = () => e; endtry dowhile(a)", "=e"),
    ] {
        assert_eq!(captures(script), expected, "{script}");
    }
}

#[test]
fn a_call_goes_through_a_variable_only_if_that_may_hold_a_function() {
    let calls_value = |script: &str| {
        let program =
            compile_source("main.zl", &format!("fun f() endfun {script}"), &Options::default()).program;
        program.unwrap().code.iter().any(|each| matches!(each, Instruction::CallValue(_)))
    };
    assert!(!calls_value("f = f();"));
    assert!(!calls_value("g = () => 1; f = 1 + 2; f();"));
    assert!(calls_value("f = a || (() => 1); fun g() f(); endfun"));
    assert!(calls_value("fun g(f) f(); endfun"));
}

#[test]
fn deep_nesting_compiles_verifies_and_lists() {
    let repeated = |open: &str, close: &str| format!("{}{}", open.repeat(100_000), close.repeat(100_000));
    let exits = format!(
        "fun f(a) {} endfun",
        repeated("for(v in a) try g = () => a; return v; ", "finally endtry endfor ")
    );
    for script in scripts::nested(100_000).into_iter().chain([exits]) {
        let program =
            compile_source("main.zl", &format!("fun g() endfun a = 1; {script}"), &Options::default())
                .program
                .unwrap();
        assert!(Listing::new(&program).to_string().len() < 200 * script.len());
        verify(program).unwrap();
    }
}

#[test]
fn captures_by_the_square_of_the_depth_are_refused() {
    let nested = |depth| {
        let names: Vec<String> = (0..depth).map(|index| format!("x{index}")).collect();
        compile_source(
            "main.zl",
            &format!("{} => [{}];", names.join(" => "), names.join(",")),
            &Options::default(),
        )
    };
    assert!(nested(500).program.is_some());
    assert!(nested(100_000).messages(false).contains("too many variables are captured"));
}
