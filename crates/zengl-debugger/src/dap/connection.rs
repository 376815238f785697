//! The messages of the Debug Adapter Protocol on the standard streams.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value as Json, json};

pub struct Request {
    pub command: String,
    pub arguments: Json,
    sequence: Json,
}

pub struct Connection {
    /// A thread reads them, so that `pause` and `disconnect` arrive while the script runs.
    pub requests: Receiver<Request>,
    sent: Cell<u64>,
}

impl Connection {
    pub fn open() -> Self {
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            while read_request(&mut input).is_some_and(|request| sender.send(request).is_ok()) {}
        });
        Self { requests, sent: Cell::new(0) }
    }

    pub fn respond(&self, request: &Request, outcome: Result<Json, String>) {
        let mut response = match outcome {
            Ok(body) => json!({"success": true, "body": body}),
            Err(message) => {
                // In `format`, braces would name variables.
                let error = json!({"id": 1, "format": "{_text}", "variables": {"_text": message}});
                json!({"success": false, "message": message, "body": {"error": error}})
            }
        };
        response["command"] = json!(request.command);
        response["request_seq"] = request.sequence.clone();
        self.send("response", response);
    }

    pub fn event(&self, event: &str, body: Json) {
        self.send("event", json!({"event": event, "body": body}));
    }

    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({"category": category, "output": text}));
    }

    /// If the client has gone, its end of the input says so.
    fn send(&self, kind: &str, mut message: Json) {
        // The schema lets a body be missing, but not null.
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        self.sent.set(self.sent.get() + 1);
        (message["type"], message["seq"]) = (json!(kind), json!(self.sent.get()));
        let (text, mut out) = (message.to_string(), io::stdout().lock());
        _ = write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| out.flush());
    }
}

/// `None` at the end of the input, or where it stops being the protocol.
fn read_request(input: &mut impl BufRead) -> Option<Request> {
    let headers: Vec<String> =
        input.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length =
        headers.iter().find_map(|header| header.strip_prefix("Content-Length:")?.trim().parse().ok())?;
    let mut message: Json = serde_json::from_reader(input.take(length)).ok()?;
    let command = message["command"].as_str()?.to_owned();
    Some(Request { command, arguments: message["arguments"].take(), sequence: message["seq"].take() })
}
