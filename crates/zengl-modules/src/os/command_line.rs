//! `osOptions`.

use std::cell::RefCell;
use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use zengl_vm::module::{Array, Context, Value, View};
use zengl_vm::{Fault, Result, fault, module_functions};

use crate::string::list_of_strings;
use crate::system::as_path;
use crate::{Invocation, brief};

/// The key of the arguments that are no options.
const OTHERS: &str = "args";

module_functions! {
    extra_arguments: Refused;

    /// Reads the command line. `description` is a map from the names of options to their defaults. Gives a map of the same
    /// names and kinds, with the list of the other arguments under `args`. `--help` prints the options and exits; a mistake
    /// is reported, with status 2.
    ///
    /// | default | the option is |
    /// |---|---|
    /// | a bool | `--name`, or `--name=false` |
    /// | an integer, a float or a string | `--name VALUE` or `--name=VALUE` |
    /// | null | the same, for a string that has no default |
    /// | a list | the same, for strings, as often as need be |
    /// ```zengl
    /// print osOptions({top: 10, verbose: false}); // {'top': 10, 'verbose': false, 'args': []}
    /// ```
    "osOptions" [Reads] => fn(cx, description: Array) -> Result<Array> {
        let invocation = cx.state::<RefCell<Invocation>>();
        let invocation = invocation.borrow();
        let name = invocation.program.file_name().map_or("script".into(), |name| name.to_string_lossy().into_owned());
        let others = Arg::new(OTHERS).value_name("ARGS").num_args(0..).value_parser(value_parser!(OsString));
        let mut command = Command::new(name).no_binary_name(true).args_override_self(true).allow_negative_numbers(true);
        for (name, default) in description.entries() {
            cx.poll().and_then(|()| cx.check_memory(command.get_arguments().size_hint().0 * size_of::<Arg>()))?;
            command = command.arg(option(cx, description, name, default.read()?)?);
        }
        let arguments = invocation.arguments.iter().map(|argument| as_path(argument)).collect::<Result<Vec<_>>>()?;
        match command.arg(others.action(ArgAction::Append)).try_get_matches_from(arguments) {
            Ok(matches) => chosen(cx, description, &matches),
            Err(answer) => {
                let write = if answer.use_stderr() { Context::write_error } else { Context::write };
                write(cx, answer.to_string().as_bytes()).and(Err(Fault::exit(answer.exit_code() as u8)))
            }
        }
    }
}

fn checked_name<'v>(cx: &Context<'v>, name: Value<'v>) -> Result<&'v str> {
    let is_plain = |text: &&str| {
        (1..=100).contains(&text.len())
            && !["help", OTHERS].contains(text)
            && !text.starts_with('-')
            && text.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
    };
    match name.as_str().and_then(|name| str::from_utf8(name.bytes()).ok()).filter(is_plain) {
        Some(text) => Ok(text),
        None => Err(fault!("{} cannot be the name of an option", brief(cx, name)?)),
    }
}

fn option<'v>(cx: &Context<'v>, description: Array<'v>, name: Value<'v>, default: Value<'v>) -> Result<Arg> {
    let name = checked_name(cx, name)?;
    let mut option = Arg::new(name.to_owned()).long(name.to_owned()).value_name(name.to_uppercase());
    let with_hyphens = name.replace('_', "-");
    if !name.contains('-')
        && !name.starts_with('_')
        && description.find_bytes(with_hyphens.as_bytes()).is_none()
    {
        option = option.alias(with_hyphens);
    }
    if !default.is_null() && !matches!(default.view(), View::Bool(false)) {
        option = option.help(format!("[default: {}]", brief(cx, default)?));
    }
    Ok(match default.view() {
        View::Bool(_) => {
            let option =
                option.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true");
            option.value_parser(value_parser!(bool)).hide_possible_values(true)
        }
        View::Int(_) => option.value_parser(value_parser!(i64)),
        View::Float(_) => option.value_parser(value_parser!(f64)),
        View::Null | View::Str(_) => option.value_parser(value_parser!(OsString)),
        View::Array(list) if !list.is_map() => {
            option.value_parser(value_parser!(OsString)).action(ArgAction::Append)
        }
        _ => return Err(fault!("the default of `{name}` cannot be {}", default.describe())),
    })
}

fn chosen<'v>(cx: &mut Context<'v>, description: Array<'v>, matches: &ArgMatches) -> Result<Array<'v>> {
    let texts =
        |name| matches.get_many::<OsString>(name).into_iter().flatten().map(|text| text.as_encoded_bytes());
    let mut map = cx.new_map(description.count() + 1)?;
    for (key, default) in description.entries() {
        let (name, default) = (checked_name(cx, key)?, default.read()?);
        let given = match default.view() {
            _ if !matches.contains_id(name) => None,
            View::Bool(_) => matches.get_one::<bool>(name).copied().map(Value::from),
            View::Int(_) => matches.get_one(name).copied().map(Value::int),
            View::Float(_) => matches.get_one(name).copied().map(Value::float),
            View::Array(_) => Some(list_of_strings(cx, 0, texts(name))?.into()),
            _ => Some(cx.new_string(texts(name).next().unwrap_or_default())?.into()),
        };
        map.set_key(cx, key, given.unwrap_or(default))?;
    }
    let (key, others) = (cx.new_string(OTHERS.as_bytes())?, list_of_strings(cx, 0, texts(OTHERS))?);
    map.set_key(cx, key, others).map(|()| map.finish())
}
