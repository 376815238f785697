//! The language server. Documents are synchronised whole, and analysed again when an answer is needed.

mod client;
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
use client::Client;
use positions::{path_of, uri_of};
use workspace::{Document, Workspace};

/// Serves one editor on standard input and output, until it says to exit.
pub fn serve_standard_streams(library: &Library) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    serve(connection, library)?;
    Ok(threads.join()?)
}

/// Serves the editor at the other end of `connection`.
pub fn serve(connection: Connection, library: &Library) -> Result<(), Box<dyn Error>> {
    let (id, parameters) = connection.initialize_start()?;
    let client = Client(parameters["capabilities"].clone());
    let about = json!({ "name": "zengl", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(&client), "serverInfo": about }))?;
    if client.has("/workspace/didChangeWatchedFiles/dynamicRegistration") {
        connection.sender.send(watch_scripts())?;
    }
    let listed = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let mut folders: Vec<_> = listed.chain([&parameters["rootUri"]]).filter_map(path_of).collect();
    folders.dedup();
    let mut workspace = Workspace::new(library, &client, folders);
    let mut is_stale = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == "shutdown" => {
                return shut_down(&connection, request);
            }
            Message::Request(request) => connection.sender.send(answer(&mut workspace, request).into())?,
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                if notification.method == "textDocument/didClose" {
                    connection
                        .sender
                        .send(publish(notification.params["textDocument"]["uri"].clone(), Vec::new()))?;
                }
                is_stale |= take_note(&mut workspace, notification).is_some();
            }
            Message::Response(_) => {}
        }
        // While the user types faster than this runs, only the latest text is checked.
        if is_stale && connection.receiver.is_empty() {
            is_stale = false;
            for path in workspace.open_paths() {
                let diagnostics = workspace.view(&path).map(|view| document::diagnostics(&view, &workspace));
                connection.sender.send(publish(workspace.uri(&path), diagnostics.unwrap_or_default()))?;
            }
        }
    }
    Err("the editor went away without asking the server to shut down".into())
}

/// Refuses all requests from now on, until the editor says to exit.
fn shut_down(connection: &Connection, request: Request) -> Result<(), Box<dyn Error>> {
    connection.sender.send(Response::new_ok(request.id, ()).into())?;
    for message in &connection.receiver {
        match message {
            Message::Request(Request { id, .. }) => {
                let refusal =
                    Response::new_err(id, ErrorCode::InvalidRequest as i32, "the server is shut down".into());
                connection.sender.send(refusal.into())?;
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(_) | Message::Response(_) => {}
        }
    }
    Ok(())
}

/// `None` if the notification changes nothing.
fn take_note(workspace: &mut Workspace, Notification { method, params }: Notification) -> Option<()> {
    let document = &params["textDocument"];
    match method.as_str() {
        "textDocument/didOpen" | "textDocument/didChange" => {
            let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
            let text = last_change.unwrap_or(document)["text"].as_str()?.to_owned();
            let (uri, version) = (document["uri"].clone(), document["version"].clone());
            workspace.update(path_of(&uri)?, Document { uri, version, text });
        }
        "textDocument/didSave" | WATCHED_FILES => workspace.forget_disk(),
        "textDocument/didClose" => workspace.close(&path_of(&document["uri"])?),
        _ => return None,
    }
    Some(())
}

const WATCHED_FILES: &str = "workspace/didChangeWatchedFiles";

fn watch_scripts() -> Message {
    let options = json!({ "watchers": [{ "globPattern": "**/*.zl" }] });
    let parameters = json!({ "registrations": [{ "id": "scripts", "method": WATCHED_FILES, "registerOptions": options }] });
    Request::new(1.into(), "client/registerCapability".to_owned(), parameters).into()
}

fn publish(uri: Value, diagnostics: Vec<Value>) -> Message {
    let parameters = json!({ "uri": uri, "diagnostics": diagnostics });
    Notification::new("textDocument/publishDiagnostics".to_owned(), parameters).into()
}

fn capabilities(client: &Client) -> Value {
    let prepares = client.has("/textDocument/rename/prepareSupport");
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": [".", ">"] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": if prepares { json!({ "prepareProvider": true }) } else { json!(true) },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": Highlight::NAMES, "tokenModifiers": [] }, "full": true },
    })
}

fn answer(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let kind = method.strip_prefix("textDocument/").unwrap_or_default();
    // These point into other files, and not every editor tells when one changes.
    if matches!(kind, "definition" | "references" | "rename") {
        workspace.forget_disk();
    }
    let view = path_of(&params["textDocument"]["uri"]).and_then(|path| workspace.view(&path));
    let cursor = view.as_ref().and_then(|view| Some((view, view.converter().offset(&params["position"])?)));
    let (library, client) = (workspace.library, workspace.client);
    let result = match kind {
        "hover" => cursor.and_then(|(view, offset)| describe::hover(view, offset, library, client)),
        "signatureHelp" => {
            cursor.and_then(|(view, offset)| describe::signature_help(view, offset, library, client))
        }
        "completion" => {
            cursor.map(|(view, offset)| completion::complete(view, offset, library, client).into())
        }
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
        "documentSymbol" => view.as_ref().map(|view| document::symbols(view, workspace)),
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
