//! The requests that look at a stopped program.

use serde_json::{Value as Json, json};
use zengl_bytecode::{Address, FunctionId};
use zengl_vm::module::{Array, Caller, Root, Value};
use zengl_vm::{Result, fault};

use super::Client;
use super::connection::Request;
use crate::engine::Session;
use crate::show::{self, BRIEF};

pub struct Stop<'a> {
    pub session: &'a mut Session,
    pub vm: Caller<'a>,
    client: &'a Client,
    /// A `variablesReference` is an index into this plus 1, and lasts for this stop.
    containers: Vec<Container>,
}

enum Container {
    Variables { frame: usize, of: FunctionId },
    Registers,
    Elements(Root),
}

impl<'a> Stop<'a> {
    pub fn new(client: &'a Client, session: &'a mut Session, vm: Caller<'a>) -> Self {
        Self { session, vm, client, containers: Vec::new() }
    }

    /// `None` for a request of another kind. A frame's id is its distance from the innermost.
    pub fn answer(&mut self, request: &Request) -> Option<Result<Json>> {
        let number = |key: &str| request.arguments[key].as_u64().unwrap_or(0) as usize;
        let count = |key: &str| Some(number(key)).filter(|&count| count > 0).unwrap_or(usize::MAX);
        Some(match &*request.command {
            "stackTrace" => {
                let calls = self.vm.calls().enumerate().skip(number("startFrame")).take(count("levels"));
                let frames: Json = calls.map(|(frame, call)| self.frame(frame, call)).collect();
                Ok(json!({"stackFrames": frames, "totalFrames": self.vm.calls().len()}))
            }
            "scopes" => self.scopes(number("frameId")),
            "variables" => {
                let filter = request.arguments["filter"].as_str();
                self.variables(number("variablesReference"), filter, number("start"), count("count"))
            }
            "evaluate" => {
                let expression = request.arguments["expression"].as_str().unwrap_or_default();
                let frame = request.arguments["frameId"].as_u64().map(|frame| frame as usize);
                let value = self.session.evaluate(&mut self.vm, frame, expression);
                value.map(|value| self.describe("result", Some(value)))
            }
            _ => return None,
        })
    }

    fn frame(&self, id: usize, (function, address): (FunctionId, Address)) -> Json {
        let script = &self.session.script;
        let line = script.line_at(address);
        let path = &script.source(line.file).path;
        let source = json!({
            "name": path.file_name().unwrap_or_default().to_string_lossy(),
            "path": std::path::absolute(path).as_ref().unwrap_or(path).to_string_lossy(),
        });
        let (line, column) = (line.number - 1 + self.client.first_line, self.client.first_column);
        json!({"id": id, "name": script.function_name(function), "source": source, "line": line, "column": column})
    }

    fn scopes(&mut self, frame: usize) -> Result<Json> {
        let (of, _) = self.vm.calls().nth(frame).ok_or_else(|| fault!("there is no frame {frame}"))?;
        let locals = (of != FunctionId::TOP_LEVEL).then_some(("Locals", Container::Variables { frame, of }));
        let globals = ("Globals", Container::Variables { frame, of: FunctionId::TOP_LEVEL });
        let scopes = locals.into_iter().chain([globals, ("Registers", Container::Registers)]);
        let scope = |(name, container)| {
            let reference = self.remember(container);
            json!({"name": name, "variablesReference": reference, "expensive": false})
        };
        Ok(json!({"scopes": scopes.map(scope).collect::<Json>()}))
    }

    /// Elements are the protocol's indexed variables, and all others its named ones.
    fn variables(
        &mut self,
        reference: usize,
        filter: Option<&str>,
        start: usize,
        count: usize,
    ) -> Result<Json> {
        let container = self.containers.get(reference.wrapping_sub(1));
        let container = container.ok_or_else(|| fault!("there are no such variables"))?;
        let kind = if matches!(container, Container::Elements(_)) { "indexed" } else { "named" };
        let named: Vec<(String, Option<Root>)> = match container {
            _ if filter.is_some_and(|filter| filter != kind) => Vec::new(),
            Container::Registers => {
                let registers = show::registers(&self.vm, BRIEF).into_iter().skip(start).take(count);
                let register = |(name, held)| json!({"name": name, "value": held, "variablesReference": 0});
                return Ok(json!({"variables": registers.map(register).collect::<Json>()}));
            }
            &Container::Variables { frame, of } => {
                let variable =
                    |(name, place): (&str, _)| Ok((name.to_owned(), self.vm.variable(frame, place)?));
                self.session
                    .script
                    .variables(of)
                    .into_iter()
                    .skip(start)
                    .take(count)
                    .map(variable)
                    .collect::<Result<_>>()?
            }
            Container::Elements(root) => self.vm.inspect(|cx| {
                let array: Array = root.get_as(cx)?;
                let element = |(index, held)| {
                    Ok((
                        show::value(&self.vm, &cx.root(array.name_of(index)), BRIEF),
                        Some(cx.root(Value::read(held)?)),
                    ))
                };
                array.elements().skip(start).take(count).map(element).collect::<Result<_>>()
            })?,
        };
        let variable = |(name, held): (String, _)| {
            let mut variable = self.describe("value", held);
            variable["name"] = name.into();
            variable
        };
        Ok(json!({"variables": named.into_iter().map(variable).collect::<Json>()}))
    }

    /// The text of a value under `key`, and the way to its elements.
    fn describe(&mut self, key: &str, held: Option<Root>) -> Json {
        let container = self.vm.inspect(|cx| {
            let array = held.as_ref()?.get(cx).ok()?.as_table()?;
            Some((cx.root(array), array.count()))
        });
        let mut description = json!({key: show::variable(&self.vm, held, BRIEF), "variablesReference": 0});
        if let Some((array, count)) = container {
            description["variablesReference"] = self.remember(Container::Elements(array)).into();
            description["indexedVariables"] = count.into();
        }
        description
    }

    fn remember(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }
}
