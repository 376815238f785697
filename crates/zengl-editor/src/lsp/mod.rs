//! The language server. Documents are synchronised whole, and analysed again when an answer is needed.

mod completion;
mod describe;
mod document;
mod members;
mod navigation;
mod positions;
mod rename;
mod visible;
mod workspace;

use std::error::Error;

pub use lsp_server::Connection;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::{Highlight, Library};
use positions::{path_of, uri_of};
use workspace::Workspace;

/// Serves one editor on standard input and output, until it says to exit.
pub fn serve_standard_streams(library: &Library) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    serve(connection, library)?;
    Ok(threads.join()?)
}

/// Serves the editor at the other end of `connection`.
pub fn serve(connection: Connection, library: &Library) -> Result<(), Box<dyn Error>> {
    let (id, parameters) = connection.initialize_start()?;
    let about = json!({ "name": "zengl", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    let listed = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let mut folders: Vec<_> = listed.chain([&parameters["rootUri"]]).filter_map(path_of).collect();
    folders.dedup();
    let mut workspace = Workspace::new(library, folders);
    let mut is_stale = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => connection.sender.send(answer(&mut workspace, request).into())?,
            Message::Notification(Notification { method, params }) => {
                let document = &params["textDocument"];
                let Some(path) = path_of(&document["uri"]) else { continue };
                let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
                match (method.as_str(), last_change.unwrap_or(document)["text"].as_str()) {
                    ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                        workspace.update(path, document["uri"].clone(), text);
                    }
                    ("textDocument/didSave", _) => workspace.forget_includers(),
                    ("textDocument/didClose", _) => {
                        workspace.close(&path);
                        connection.sender.send(publish(document["uri"].clone(), Vec::new()))?;
                    }
                    _ => continue,
                }
                is_stale = true;
            }
            Message::Response(_) => {}
        }
        // While the user types faster than this runs, only the latest text is checked.
        if is_stale && connection.receiver.is_empty() {
            is_stale = false;
            for path in workspace.open_paths() {
                let diagnostics = workspace.view(&path).map(|view| document::diagnostics(&view));
                connection.sender.send(publish(workspace.uri(&path), diagnostics.unwrap_or_default()))?;
            }
        }
    }
    Err("the editor went away without asking the server to shut down".into())
}

fn publish(uri: Value, diagnostics: Vec<Value>) -> Message {
    let parameters = json!({ "uri": uri, "diagnostics": diagnostics });
    Notification::new("textDocument/publishDiagnostics".to_owned(), parameters).into()
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": [".", ">"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": Highlight::NAMES, "tokenModifiers": [] }, "full": true },
    })
}

fn answer(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let view = path_of(&params["textDocument"]["uri"]).and_then(|path| workspace.view(&path));
    let cursor =
        view.as_ref().and_then(|view| Some((view, positions::offset(view.file(), &params["position"])?)));
    let library = workspace.library;
    let result = match method.strip_prefix("textDocument/").unwrap_or_default() {
        "hover" => cursor.and_then(|(view, offset)| describe::hover(view, offset, library)),
        "signatureHelp" => cursor.and_then(|(view, offset)| describe::signature_help(view, offset, library)),
        "completion" => cursor.map(|(view, offset)| completion::complete(view, offset, library).into()),
        "definition" => cursor.and_then(|(view, offset)| navigation::definition(workspace, view, offset)),
        "references" => {
            let with_definition = params["context"]["includeDeclaration"] != false;
            cursor.map(|(view, offset)| navigation::references(workspace, view, offset, with_definition))
        }
        "prepareRename" => cursor.and_then(|(view, offset)| rename::renamable_range(view, offset)),
        "rename" => {
            let name = params["newName"].as_str().unwrap_or_default();
            match cursor.map(|(view, offset)| rename::rename(workspace, view, offset, name)).transpose() {
                Ok(edit) => edit,
                Err(reason) => return Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
            }
        }
        "documentSymbol" => view.as_ref().map(document::symbols),
        "semanticTokens/full" => view.as_ref().map(document::semantic_tokens),
        "formatting" => view.as_ref().and_then(document::formatting),
        _ => {
            return Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("`{method}` is not supported"),
            );
        }
    };
    Response::new_ok(id, result)
}
