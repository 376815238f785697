//! The requests that set breakpoints. Each replaces all those of its kind.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::{Client, items};
use crate::breakpoints::Breakpoint;
use crate::engine::Session;
use crate::lines::Line;

impl Client {
    pub(super) fn set_line_breakpoints(&self, session: &mut Session, arguments: &Json) -> Json {
        let file =
            arguments["source"]["path"].as_str().and_then(|path| session.script.find_file(Path::new(path)));
        session
            .breakpoints
            .numbered
            .retain(|_, point| point.call_start.is_some() || Some(point.line.file) != file);
        self.add_each(session, arguments, |session, wanted| {
            let number = u32::try_from(wanted["line"].as_u64()?).ok()?.checked_add(1 - self.first_line)?;
            session.script.stops.line_with_code(Line { file: file?, number }).map(Breakpoint::on_line)
        })
    }

    pub(super) fn set_function_breakpoints(&self, session: &mut Session, arguments: &Json) -> Json {
        session.breakpoints.numbered.retain(|_, point| point.call_start.is_none());
        self.add_each(session, arguments, |session, wanted| {
            Breakpoint::on_function(&session.script, wanted["name"].as_str()?)
        })
    }

    fn add_each(
        &self,
        session: &mut Session,
        arguments: &Json,
        locate: impl Fn(&Session, &Json) -> Option<Breakpoint>,
    ) -> Json {
        let add = |wanted: &Json| {
            let text =
                |key: &str| wanted[key].as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned);
            let Ok(first_hit) =
                text("hitCondition").map_or(Ok(1), |hits| hits.trim_start_matches(">=").trim().parse())
            else {
                return json!({"verified": false, "message": "a hit count is a number, such as 3 or >= 3"});
            };
            let Some(point) = locate(session, wanted) else {
                return json!({"verified": false, "message": "the script has no code here"});
            };
            let line = point.line.number - 1 + self.first_line;
            let point =
                Breakpoint { condition: text("condition"), message: text("logMessage"), first_hit, ..point };
            json!({"verified": true, "id": session.breakpoints.add(point), "line": line})
        };
        json!({"breakpoints": items(&arguments["breakpoints"]).map(add).collect::<Json>()})
    }
}
