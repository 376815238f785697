//! Runs the examples in the manual. A `zengl` block is a script; an `output` block just after it is what it
//! prints, and an `input` block between them is what it reads. The modules' pages are tested with the modules.

use std::fs;

use crate::scratch::{Scratch, ZENGL, project_root};

#[test]
fn every_example_runs() {
    let pages = [project_root(), project_root().join("docs")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut count = 0;
    for page in
        pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"))
    {
        let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
        let blocks: Vec<_> = text
            .split("\n```")
            .skip(1)
            .step_by(2)
            .map(|block| block.split_once('\n').unwrap_or_default())
            .collect();
        for (index, (_, script)) in blocks.iter().enumerate().filter(|(_, block)| block.0 == "zengl") {
            let companions =
                blocks[index + 1..].iter().take_while(|block| ["input", "output"].contains(&block.0));
            let companion =
                |kind| companions.clone().find(|block| block.0 == kind).map(|block| format!("{}\n", block.1));
            let ran = Scratch::with(&[("a.zl", script)]).run(
                ZENGL,
                &["a.zl"],
                companion("input").unwrap_or_default(),
            );
            let is_right = (ran.status, ran.err.as_str()) == (Some(0), "")
                && companion("output").is_none_or(|output| output == ran.out);
            assert!(
                is_right,
                "in {}:\n{script}\ngave {:?}\n{}{}",
                page.display(),
                ran.status,
                ran.out,
                ran.err
            );
            count += 1;
        }
    }
    assert!(count > 10);
}
