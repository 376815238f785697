//! The formatter: its style, and that it changes nothing but white space.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use std::path::Path;

use proptest::prelude::*;
use zengl_compiler::{Content, Options, Syntax, compile_source, parse_unexpanded};
use zengl_editor::{format, scripts_in};

fn parse(text: &str) -> Syntax {
    parse_unexpanded(Path::new("main.zl"), Content::Text(text.to_owned()), &Options::default())
}

fn formatted(text: &str) -> Option<String> {
    format(&parse(text))
}

/// Whether the script could be formatted.
fn check_nothing_changes(path: &Path, before: &str) -> bool {
    let Some(after) = formatted(before) else { return false };
    assert_eq!(formatted(&after).as_ref(), Some(&after), "{path:?} changes again");
    let words = |text: &str| {
        let Syntax { tokens, sources, .. } = parse(text);
        [tokens.list, tokens.comments, tokens.directives]
            .map(|list| list.iter().map(|token| sources.text(token.span).to_owned()).collect::<Vec<_>>())
    };
    assert_eq!(words(before), words(&after), "{path:?}");
    let code = |text| {
        compile_source(path, text, &Options::default())
            .program
            .map(|program| (program.code, program.constants))
    };
    assert_eq!(code(before), code(&after), "{path:?}");
    true
}

#[test]
fn style() {
    let untidy = "#!/bin/zengl\n\n\nuse builtin ,math;def LOW - 4;inc 'absent.zl';\nclass P x;fun m(o,n=LOW)return - -n;endfun endclass\n\
        struct T packed int a,b[LOW];endstruct\nif (a&&!b)x=f (1,&y [2]) ;// why\n  // inside\nelif(c)x++;\n// before else\nelse\n\n\n\
        for(;;)break;endfor\n// last\nendif\nswitch(x)case LOW:case -1:print(x?1:2);default:endswitch\n\
        list=array(\n1,array(2,\n3)\n);do x-- ; dowhile(x>0)for(k,v in(list))t->a=/* c */v;endfor";
    insta::assert_snapshot!(formatted(untidy).unwrap());
}

#[test]
fn style_of_literals_closures_and_handlers() {
    let untidy = "[a,b]=[ 1,-[2] [0] ];m={ k :1,[a]:P { x:f'{ a+b /* c */ }' } , inc:r'\\' };\n\
   big={\nname:'x',\nrun:fun (a,b=1)outer m;if(a)return(x,y)=>x (y) (1);endif\n// last\nendfun ,\n};\n\
   try sort(list,fun(a)return a;endfun).each(x=>x . default);catch (e)throw{k:e};finally print[1];endtry";
    insta::assert_snapshot!(formatted(untidy).unwrap());
}

#[test]
fn line_ends_are_kept() {
    assert_eq!(formatted("a='x\ny'; //c\r\n").unwrap(), "a = 'x\ny'; //c\r\n");
    assert_eq!(formatted("/*\n*/\r\na;b;").unwrap(), "/*\n*/\r\na;\r\nb;\r\n");
    assert_eq!(
        formatted("//c\r\nif(a)b='x\ny';endif").unwrap(),
        "//c\r\nif(a)\r\n    b = 'x\ny';\r\nendif\r\n"
    );
    assert_eq!(formatted(" \n").unwrap(), "");
}

#[test]
fn every_script_of_the_project() {
    let mut count = 0;
    for path in scripts_in(&scripts::project_root()).map(Result::unwrap) {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let is_formatted = check_nothing_changes(&path, &text);
        assert!(
            is_formatted
                || compile_source(&path, &text, &Options::default()).program.is_none()
                || text.contains("inc ")
        );
        count += usize::from(is_formatted);
    }
    assert!(count > 200);
}

#[test]
fn every_prefix_and_deep_nesting() {
    let tour = scripts::tour();
    let formattable =
        tour.char_indices().filter(|&(end, _)| check_nothing_changes(Path::new("main.zl"), &tour[..end]));
    assert!(formattable.count() > 50);
    for script in scripts::nested(100_000) {
        assert!(formatted(&script).unwrap().len() < 40 * script.len());
    }
}

proptest! {
    #![proptest_config(scripts::seeded(600))]

    #[test]
    fn generated_scripts(valid in scripts::valid(), damaged in scripts::damaged()) {
        prop_assert!(check_nothing_changes(Path::new("main.zl"), &valid));
        check_nothing_changes(Path::new("main.zl"), &damaged);
    }
}
