//! Random structs against the C compiler: sizes, offsets, and the bytes that stores leave.

use std::fmt::Write;
use std::process::Command;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::harness::run;

const SCALARS: &[&str] = &[
    "char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "long long",
    "float",
    "double",
    "int8_t",
    "uint16_t",
    "int32_t",
    "uint64_t",
];
const STRUCTS: usize = 150;

/// The two programs, which must print the same.
#[derive(Default)]
struct Programs {
    script: String,
    c_types: String,
    c_main: String,
}

impl Programs {
    fn add_struct(&mut self, number: usize, random: &mut Xoshiro256PlusPlus) -> std::fmt::Result {
        let (name, packed) = (format!("S{number}"), random.random_ratio(1, 4));
        let (mut members, mut script, mut c) = (String::new(), String::new(), String::new());
        for index in 0..random.random_range(1..8) {
            // Only early structs are nested, which keeps the sizes small.
            let nested = number > 0 && random.random_ratio(1, 6);
            let kind = match nested {
                true => format!("S{}", random.random_range(..number.min(12))),
                false => SCALARS[random.random_range(..SCALARS.len())].to_owned(),
            };
            let length = random.random_ratio(1, 4).then(|| random.random_range(1..5));
            let subscript =
                |less: i32| length.map(|length| format!("[{}]", length - less)).unwrap_or_default();
            writeln!(members, "{kind} m{index}{};", subscript(0))?;
            writeln!(script, "print offsetof({name}, m{index});")?;
            writeln!(c, "printf(\"%zu\\n\", offsetof({name}, m{index}));")?;
            if !nested {
                let store = format!("p->m{index}{} = {};", subscript(1), random.random::<i32>());
                writeln!(script, "{store}")?;
                writeln!(c, "{store}")?;
            }
        }
        let (word, attribute) = if packed { ("packed", "__attribute__((packed))") } else { ("", "") };
        writeln!(self.script, "struct {name} {word}\n{members}endstruct\n{name} p;")?;
        writeln!(
            self.script,
            "p = malloc(sizeof({name}));\n{script}print bltDumpPtrData(memToString(p, sizeof({name})), 1 << 30, 2) + '.';"
        )?;
        writeln!(self.c_types, "typedef struct {attribute} {{\n{members}}} {name};")?;
        writeln!(self.c_main, "{{ {name} *p = calloc(1, sizeof *p);\n{c}dump(p, sizeof *p); }}")
    }
}

#[test]
fn layouts_agree_with_the_c_compiler() {
    let (mut programs, mut random) = (Programs::default(), Xoshiro256PlusPlus::seed_from_u64(191));
    (0..STRUCTS).for_each(|number| programs.add_struct(number, &mut random).unwrap());
    let Programs { script, c_types, c_main } = programs;
    let source = format!(
        "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n{c_types}
        static void dump(void *p, size_t n) {{
            for (size_t i = 0; i < n; i++) printf(\"%02X \", ((unsigned char *)p)[i]);
            puts(\".\");
        }}
        int main(void) {{\n{c_main}}}"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("layout.c"), source).unwrap();
    let compiled = Command::new("cc").args(["-w", "layout.c", "-o", "layout"]).current_dir(&folder).status();
    assert!(compiled.expect("a C compiler named cc").success());
    let expected =
        String::from_utf8(Command::new(folder.path().join("layout")).output().unwrap().stdout).unwrap();
    assert!(expected.lines().count() > STRUCTS);
    assert_eq!(run(&script).unwrap(), expected.trim_end());
}
