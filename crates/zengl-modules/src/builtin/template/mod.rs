//! Mustache templates in the original's dialect, which no library speaks.

mod load;
mod parse;
mod render;

use zengl_vm::module::{Str, Value};
use zengl_vm::{Result, module_functions};

module_functions! {
    extra_arguments: Ignored;

    /// The text of a template file, filled from `data`.
    ///
    /// A template or partial `tpl/a.tpl` is looked for under the program's folder, and then under the working
    /// directory; `/tpl/a.tpl` under the working directory, and then as an absolute path.
    ///
    /// | tag | gives |
    /// |---|---|
    /// | `{{name}}` | the value, escaped as by `bltHtmlEscape` |
    /// | `{{{name}}}`, `{{&name}}` | the value as it is |
    /// | `{{#name}}...{{/name}}` | the body once for a record or a true scalar, and once for each element of a list |
    /// | `{{^name}}...{{/name}}` | the body if the value is missing, false, null, 0, `''`, or an empty array or map |
    /// | `{{> name}}` | the template file `name`, in the same context |
    /// | `{{! text}}` | nothing |
    /// | `{{=<% %>=}}` | nothing; changes the delimiters for the rest of the file |
    ///
    /// A name is a key, looked up from the innermost context outwards, or a path such as `user.home.city`. `.` is
    /// the value of the innermost section, or the current element of its list. Null gives nothing. All text outside tags
    /// is kept, also on a line that holds only a tag. A malformed template, or a missing partial, is an error with its line.
    /// ```zengl
    /// bltWriteFile('list.tpl', '{{title}}:{{#items}} <i>{{.}}</i>{{/items}}');
    /// page = {title: 'Q&A', items: [1, 2]};
    /// print bltMustacheFileRender('list.tpl', page); // Q&amp;A: <i>1</i> <i>2</i>
    /// ```
    "bltMustacheFileRender" [Reads] => fn(cx, name: &[u8], data: Option<Value>) -> Result<Str> {
        cx.build_string(|cx, out| render::render(cx, name, data.unwrap_or(Value::NULL), out))
    }
}
