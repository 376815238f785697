//! Scripts for the front end's tests: those of the project, generated ones, and very deep ones.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Uses nearly all of the language.
pub fn tour() -> String {
    fs::read_to_string(project_root().join("tests/formats/tour.zl")).unwrap()
}

fn expression() -> impl Strategy<Value = String> {
    let leaves = [
        "a",
        "b",
        "名",
        "1",
        "2.5",
        "0x1F",
        "'s'",
        "\"\\n\"",
        "N",
        "p.x",
        "t->n",
        "sizeof(T)",
        "a[]",
        "null",
        "-true",
        "{ }",
        "[]",
        "r'\\d'",
        "f''",
        "a.default",
        "[P.m]",
        "P{}",
        "(() => [a, v, i])",
        "(x => a += x)",
    ];
    select(leaves.to_vec()).prop_map(String::from).prop_recursive(4, 24, 3, |inner| {
        let operators = "+ - * / % & | ^ << >> == != < <= > >= && ||".split(' ').collect::<Vec<_>>();
        let forms = [
            "(X O (Y))",
            "((X)\n O (Y))",
            "((X) ?? (Y))",
            "(a ??= X)",
            "(b[X] ??= Y)",
            "X + Y * Z",
            "- X",
            "! X",
            "~X",
            "++ X",
            "-- X",
            "(X) ++",
            "(X)--",
            "(X ? Y : Z)",
            "(X , Y)",
            "(a = X)",
            "(b[X] = Y)",
            "(b[X , Y] += Z)",
            "(a <<= X)",
            "b[X][]",
            "& b[X]",
            "& a",
            "f(X, /* c */ Y)",
            "f( )[X]",
            "P.m(X)",
            "host(X, // c\n Y)",
            "(t->row[X] *= Y)",
            "t[X].n",
            "p[X].next.x",
            "[X, Y ,]",
            "{k : X, 'n' : Y, [Z]: 1, N: 2, - 1: 3}",
            "P{ x: X }",
            "([a, b[X], f().x] = Y)",
            "f'a{ X }{{{ (Y):5d}'",
            "(X).name",
            "(X)(Y)",
            "a(X)",
            "(X).m(Y)",
            "p.m(X)",
            "((X)[Y].n += Z)",
            "(f()[X] ??= Y)",
            "& f().x",
            "((a, b) => X)",
            "fun(a, b = 1) return X; endfun",
            "fun() outer a, b; for(i = X;;) a = Y; endfor endfun",
        ];
        (select(forms.to_vec()), select(operators), [inner.clone(), inner.clone(), inner]).prop_map(
            |(form, operator, parts)| {
                fill(form, &[('O', operator), ('X', &parts[0]), ('Y', &parts[1]), ('Z', &parts[2])])
            },
        )
    })
}

fn fill(form: &str, parts: &[(char, &str)]) -> String {
    let part = |letter: char| {
        parts.iter().find(|part| part.0 == letter).map_or(letter.to_string(), |part| part.1.to_owned())
    };
    form.chars().map(part).collect()
}

/// Statements that are valid inside a loop in a function.
fn statements() -> impl Strategy<Value = String> {
    let simple = [
        "X;",
        "print X ;",
        "print X,X;",
        "return X;",
        "return;",
        "throw X;",
        "break;",
        "continue;",
        ";",
        "\n\n\n",
        "// c\n",
        "/* c\n c */",
    ];
    let simple =
        (select(simple.to_vec()), expression()).prop_map(|(form, value)| fill(form, &[('X', &value)]));
    simple.prop_recursive(4, 16, 2, |inner| {
        let forms = [
            "A B",
            "A\nB",
            "if(X) A endif ",
            "if (X) A elif(Y) B else A endif;",
            "while(X) A endwhile ",
            "while() A endwhile ",
            "for(X; Y; X) A endfor ",
            "for(;;) A endfor ",
            "for(v in X) A endfor ",
            "for(k, v in (X)) A endfor ",
            "do A dowhile(X) ",
            "do A dowhile() ",
            "switch(X) case 1: A case -2: case null: default: B endswitch ",
            "switch(X) case 'a': A\n  // c\n case N: B endswt ",
            "switch(X) endswitch ",
            "for(i = 0; X; i++) A endfor ",
            "try A catch(e) B endtry ",
            "try A catch; B finally X; endtry ",
            "try A finally while(X) B endwhile return Y; endtry ",
            "b[0] = fun(a, b) while(X) A endwhile endfun;",
        ];
        (select(forms.to_vec()), [expression(), expression()], [inner.clone(), inner])
            .prop_map(|(form, [x, y], [a, b])| fill(form, &[('X', &x), ('Y', &y), ('A', &a), ('B', &b)]))
    })
}

/// A script without errors, in untidy layout.
pub fn valid() -> impl Strategy<Value = String> {
    statements().prop_map(|body| {
        format!(
            "def N - 3; struct T int n; char row[4]; endstruct class P x; self next; fun m(o) endfun endclass\n\
             fun f(a, b = -1) P p; T t; while(a) {body} endwhile endfun"
        )
    })
}

/// A valid script with a piece cut out and a token put in.
pub fn damaged() -> impl Strategy<Value = String> {
    let insertions = "( ) [ ] , ; : ? ?? { } null . -> = & ' /* def inc fun endfun class endclass struct endstruct case else endif \
                      dowhile switch global outer try catch finally endtry throw => f' fun( self sizeof 9223372036854775808 ； “ \0";
    let insertions: Vec<_> = insertions.split(' ').chain([""]).collect();
    (valid(), any::<prop::sample::Index>(), 0..12usize, select(insertions)).prop_map(
        |(script, at, length, insertion)| {
            let mut characters: Vec<char> = script.chars().collect();
            let start = at.index(characters.len());
            characters.splice(start..characters.len().min(start + length), format!(" {insertion} ").chars());
            characters.into_iter().collect()
        },
    )
}

/// Each kind of nesting, `depth` deep.
pub fn nested(depth: usize) -> Vec<String> {
    let kinds = [
        ("if(a)\n", "a++;\n", "endif\n"),
        ("(", "a", ")"),
        ("a[", "0", "]"),
        ("-f(", "a", ")"),
        ("a ? 1 : ", "2", ""),
        ("[", "a", "]"),
        ("{k: ", "a", "}"),
        ("x => ", "a", ""),
        ("f'{", "a", "}'"),
        ("fun(x) return ", "x", "; endfun"),
        ("try\n", "a++;\n", "catch(e)\nfinally\nendtry\n"),
        ("", "a", ".m()"),
    ];
    kinds
        .map(|(open, middle, close)| format!("{}{middle}{};", open.repeat(depth), close.repeat(depth)))
        .to_vec()
}
