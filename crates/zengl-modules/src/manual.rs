//! The reference manual, in Markdown, from the declarations of the functions.

use zengl_vm::{Module, ModuleFunction};

/// The page of a module. Functions that are one under several names share a section.
pub fn module_page(module: &Module) -> String {
    let mut page = format!("# Module `{}`\n\n{}\n", module.name, module.doc.trim());
    for aliases in module.functions.chunk_by(|left, right| left.doc == right.doc && left.doc.contains("```"))
    {
        page += &format!("\n{}", section(aliases));
    }
    page
}

/// The documentation of one function, under each of these names.
pub fn section(aliases: &[ModuleFunction]) -> String {
    let signatures: Vec<String> =
        aliases.iter().map(|function| format!("`{}({})`", function.name, function.parameters)).collect();
    let doc = aliases.first().map(ModuleFunction::markdown).unwrap_or_default();
    format!("## {}\n\n{doc}\n", signatures.join(", "))
}

/// The first sentence of a module's documentation.
pub fn summary(module: &Module) -> &str {
    module.doc.split_inclusive('.').next().unwrap_or_default()
}
